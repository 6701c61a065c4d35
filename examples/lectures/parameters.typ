// symprob notes parameters.typ -o parameters.pdf
// symprob notes parameters.typ -o handout.pdf --hide-solutions
#import "style.typ": lecture
#show: lecture.with("Bayes' rule for parameters")

Bayes' rule shares out belief among rival explanations according to how well each predicted what happened. We begin
with two explanations, ill and well. We then let the explanations be the possible values of a number, first eleven of
them and then a continuum. The rule is the same throughout:
$ "posterior" = ("likelihood" times "prior") / "evidence". $

= A test for a rare disease

Let $d$ be that a person picked at random has a certain disease, and $t_1$ that a screening test comes out positive.

```symprob
P(d) = 0.001
P(t1 | d) = 0.99; P(t1 | ~d) = 0.05
```

The test finds `symprob[percent] P(t1 | d)` of the people who are ill, and raises a false alarm for
`symprob[percent] P(t1 | ~d)` of those who are well. Your result is positive. Before reading on, guess how likely you
are to be ill.

```symprob keep
P(d | t1)
```

The answer is about `symprob[percent, digits=2, keep] P(d | t1)`. The test has not been useless, for it has multiplied
the probability by about `symprob[decimals, keep] P(d | t1) / P(d)`. But a guess that looks only at the quality of the
test forgets how rare the disease was to begin with.

= Natural frequencies

The same sum is easier to believe when it is done with people. Imagine testing a town of 100,000.

```symprob keep
table T1, D of 100000
```

There are `symprob[keep] 100000 P(t1)` positive results. Of those, `symprob[keep] 100000 P(t1 & d)` come from the ill
and `symprob[keep] 100000 P(t1 & ~d)` from the well: a small share of a large group can outnumber nearly all of a small
one. To condition on a positive result is to cover up every row of the table but one.

= Testing again

The natural thing to do after a positive result is to take a second test, $t_2$. Suppose that it is as good as the
first, and that its errors have nothing to do with the first one's errors.

```symprob
P(t2 | d) = P(t1 | d); P(t2 | ~d) = P(t1 | ~d)
independent T1, T2 | D
```

We need not start afresh. The posterior after one test is the prior for the next. Say that the second is negative.

```symprob keep no-legend
P(d | t1, ~t2) by updating
```

A tree shows the same thing. It takes ten million people for the rarest branch to have a fair number on it.

```symprob keep
tree P(d | t1, ~t2) of 10000000
```

*Exercise.* What if the second test is positive too? Work in odds, where each result simply multiplies by its
likelihood ratio.

```symprob
(a) P(d | t1, t2) by odds
```

// symprob solution
Two positive results bring the probability to about `symprob[percent] P(d | t1, t2)`. This leans hard on the
independence of the errors. If something in your blood fools the test, it will fool it twice, and the second result
adds little.
// symprob end

= A coin on a grid

Now let the unknown be a number: the chance $theta$ that a coin lands heads. For the moment we allow it just eleven
values. We think that the coin is probably near to fair, so the prior is a triangle with its peak in the middle. One
toss $y$ is 1 for heads and 0 for tails.

```symprob new
theta in {0, 0.1, ..., 1}
P(theta) ∝ min(theta, 1 - theta)
y ~ Bernoulli(theta)
```

The coin lands heads. Each value of $theta$ is an explanation, and its likelihood is the chance that it gave to heads,
which is $theta$ itself. Multiply each prior by its likelihood, add up the products to get the evidence, and divide.

```symprob keep
P(theta | y = 1)
plot theta | y = 1
```

One toss has moved the mean of $theta$ from `symprob[keep] E[theta]` to `symprob[keep] E[theta | y = 1]`. The posterior
is a compromise: the likelihood alone would favour $theta = 1$, which the prior had ruled out. A value with prior 0
stays at 0 whatever we see, so give 0 only to what is impossible.

*Exercise.* Before the toss, what was the probability of heads? Where does that number appear above?

```symprob
(b) P(y = 1)
```

= Sample size

A finer grid only makes the table longer. In the limit the prior becomes a density, and there is one family for which
the whole table collapses to a line. The density $"Beta"(a, b)$ is proportional to $theta^(a - 1) (1 - theta)^(b - 1)$.
The likelihood of $z$ heads in $N$ tosses has the same shape, so multiplying them just adds the powers.

```symprob new keep
theta ~ Beta(2, 2)
z ~ Binomial(N, theta)
P(theta | z = 1) assuming N = 4
```

Heads are added to $a$ and tails to $b$. Compare one head in 4 tosses with ten heads in 40: the same proportion, from
ten times the data. The _highest density interval_ (HDI) is the shortest that holds a given share of the posterior.

```symprob keep
plot (theta | z = 1 assuming N = 4), (theta | z = 10 assuming N = 40)
```

With 4 tosses the posterior peaks at `symprob[keep] mode(theta | z = 1) assuming N = 4`, pulled well towards the
prior's peak at `symprob[keep] mode(theta) assuming N = 4`. With 40 it peaks at about
`symprob[decimals, keep] mode(theta | z = 10) assuming N = 40`, close to the proportion of heads. More data make the
posterior narrower and the prior matter less.

*Exercise.* Find the posterior after 100 heads in 400 tosses, and its 95% HDI.

```symprob answer
(c) P(theta | z = 100) assuming N = 400
(d) hdi(theta | z = 100, 95%) assuming N = 400
```

= The weight of the prior

A Beta prior acts like $a + b$ tosses that were seen beforehand. Here are two people who watch the same 40 tosses. One
has no opinion about the coin. The other has handled many coins, and is fairly sure that this one is fair.

```symprob new keep answer
open ~ Beta(1, 1); x ~ Binomial(40, open)
firm ~ Beta(100, 100); y ~ Binomial(40, firm)
P(open | x = 10)
P(firm | y = 10)
```

```symprob keep
plot (open | x = 10), (firm | y = 10)
```

The first now expects heads about `symprob[percent, digits=2, keep] E[open | x = 10]` of the time, and the second
about `symprob[percent, digits=2, keep] E[firm | y = 10]`. Neither has made a mistake. A sharp prior stands for a lot
of earlier evidence, and it should take a lot of new evidence to move it.

*Exercise.* How probable does each of them now find it that the coin favours tails?

```symprob answer decimals
(e) P(open < 1/2 | x = 10)
(f) P(firm < 1/2 | y = 10)
```

= What to remember

- A parameter is one more unknown, and its values are rival explanations.
- The posterior is a compromise between prior and likelihood, and leans to whichever is sharper.
- Today's posterior is tomorrow's prior, as long as the observations are independent given the parameter.
