// symprob notes uncertainty.typ -o uncertainty.pdf
// symprob notes uncertainty.typ -o handout.pdf --hide-solutions
#import "style.typ": lecture
#show: lecture.with("Handling uncertainty")

A dentist cannot work from the rule "toothache means a cavity", because it is false: gums ache too. Nor can she
mend the rule by listing every exception, because the list has no end. What she can do is say how strongly a
toothache should make her believe in a cavity. This lecture is about the arithmetic of such degrees of belief, and
about why that arithmetic stays manageable when there is a great deal of evidence.

= The axioms

An _event_ is something that is either true or false, such as "this patient has a cavity". A probability gives each
event a number, subject to three demands.

+ No probability is negative.
+ An event that is bound to be true has probability 1.
+ If $a$ and $b$ cannot both be true, then $P(a or b) = P(a) + P(b)$.

Everything else follows from these. An event and its negation exclude each other and one of them must hold, which
gives the complement rule. When two events can overlap, adding their probabilities counts the overlap twice.

```symprob keep
prove P(~a) = 1 - P(a)
prove P(a or b) = P(a) + P(b) - P(a & b)
```

The axioms do not tell you what to believe, but they do forbid some combinations of beliefs. Here is someone who
has not noticed that.

```symprob aside keep may-fail
P(a) = 0.4
P(b) = 0.3
P(a or b) = 0.8
P(a & b)
```

They also leave a good deal open. Knowing $P(a)$ and $P(b)$ does not fix $P(a and b)$. It only confines it.

```symprob aside keep answer
P(a) = 0.6; P(b) = 0.7
P(a & b)
```

= Joint tables

A _random variable_ has a list of possible values, of which exactly one is the case. We write variables with a
capital. The Boolean variable _Cavity_ has the values true and false, and _cavity_ is short for saying that it is
true. A bold $bold(upright(P))$ stands for a whole list of probabilities, one for each value.

An _atomic event_ gives a value to every variable. Take three Boolean variables: whether the patient has a cavity,
whether the tooth aches, and whether the dentist's probe catches in it. There are eight atomic events, and the _joint
distribution_ has a number for each.

```symprob new
joint {
            toothache & catch, toothache & ~catch, ~toothache & catch, ~toothache & ~catch
  cavity:   0.108, 0.012, 0.072, 0.008
  ~cavity:  0.016, 0.064, 0.144, 0.576
}
```

= Enumeration

Atomic events exclude one another, so the probability of any event is the sum of the cells in which it holds.

```symprob keep
P(toothache)
```

Summing a variable away like this is called _marginalising_, since the sums are written in the margins.

```symprob keep
table Cavity, Toothache
```

Evidence changes which cells matter. Once we know $b$, the cells in which $b$ is false are ruled out, and the rest
keep their proportions. That is the definition of _conditional probability_:
$ P(a | b) = P(a and b) / P(b), quad "provided that" P(b) > 0. $

```symprob keep
P(cavity | toothache)
```

So a toothache raises the probability of a cavity from `symprob[keep] P(cavity)` to
`symprob[keep] P(cavity | toothache)`.

*Exercise.* Find these from the table.

```symprob
(a) P(cavity or toothache)
(b) P(~cavity | catch)
```

= Normalisation

The denominator $P(italic("toothache"))$ is the same whether we ask about _cavity_ or about $not$_cavity_.
Its only job is to make the two answers add up to 1. So we may call its reciprocal $alpha$, carry it along unknown,
and find it at the end.

```symprob keep
P(Cavity | toothache) by normalization
```

Enumeration answers every question, but at a price. With $n$ Boolean variables the table has $2^n$ cells. For thirty
symptoms that is over a billion numbers, and nobody has seen enough patients to estimate them. We need structure.

= Independence

Two variables are _independent_, written $X perp Y$, if learning one tells us nothing about the other. The weather is
surely independent of anyone's teeth.

```symprob keep
Weather in {sunny, rain, cloudy, snow}
P(Weather) = <0.7, 0.2, 0.08, 0.02>
Weather ⊥ Toothache, Catch, Cavity
P(rain & cavity)
```

A table of 32 cells has become one of 8 and one of 4. Unfortunately, the variables that we care about are seldom
independent: we measure a symptom just because it depends on the disease. Independence is also an assumption, and
never comes free. Without it, the product rule for two events is false.

```symprob new keep
prove P(a & b) = P(a) P(b)
```

= Bayes' rule

The definition of conditional probability gives $P(h and e)$ in two ways, as $P(h | e) P(e)$ and as $P(e | h) P(h)$.
Setting them equal gives _Bayes' rule_:
$ P(h | e) = (P(e | h) P(h)) / P(e). $
It turns what we usually know, how likely a cause $h$ is to produce an effect $e$, into what we usually want, how
likely the cause is now that we have seen the effect.

== Meningitis

Let $m$ be that a patient has meningitis, and $s$ that the patient has a stiff neck.

```symprob new keep
P(s | m) = 0.5; P(m) = 1/50000; P(s) = 1/20
P(m | s)
```

Meningitis stiffens the neck in `symprob[percent] P(s | m)` of cases, yet only one stiff neck in
`symprob[keep] 1 / P(m | s)` is due to it. The symptom multiplies the probability by
`symprob[keep] P(m | s) / P(m)`, but it starts from very little. Why not simply learn $P(m | s)$ from hospital records?
Because in an epidemic that figure would be out of date, while $P(s | m)$, which is a fact about the disease, would not.

== The taxi

At night, a witness sees a taxi leave an accident. The town's taxis are all blue or green, and the witness says that
this one was blue. Write $b$ for "it was blue" and $w$ for "the witness says blue". Tests show how reliable people are
in that light.

```symprob new keep answer
P(w | b) = 0.75; P(w | ~b) = 0.25
P(b | w)
```

It is tempting to answer `symprob[percent] P(w | b)`, but that is $P(w | b)$, and the question is $P(b | w)$. On these
facts the answer could be anything. We are missing the _prior_: how many of the taxis are blue.

```symprob
P(b) = 0.1
```

*Exercise.* Which colour should the court believe?

```symprob
(c) P(B | w)
tree P(b | w) of 1000
```

// symprob solution
The taxi was blue with probability `symprob P(b | w)`. Of 1000 taxis seen in this light,
`symprob 1000 P(b & w)` are blue and are called blue, while `symprob 1000 P(~b & w)` are green and are called blue.
// symprob end

= Conditional independence

Return to the dentist, who now has two pieces of evidence. Toothache and a catching probe are not independent, since
either one suggests a cavity and so makes the other likelier. But the cavity is the _only_ link between them. Once we
know whether there is one, the ache says nothing more about the probe. They are _conditionally independent_ given
_Cavity_, and the joint distribution falls into small pieces.

```symprob new keep
independent Toothache, Catch | Cavity
factor P(Toothache, Catch, Cavity)
```

Five numbers now do the work of the whole table, and each new symptom adds two more instead of doubling the count.

```symprob keep highlight
P(cavity) = 0.2
P(toothache | cavity) = 0.6; P(toothache | ~cavity) = 0.1
P(catch | cavity) = 0.9; P(catch | ~cavity) = 0.2
P(Cavity | toothache & catch)
```

*Exercise.* Show that the two symptoms are not independent when nothing is known about the cavity.

```symprob no-legend
(d) P(catch)
(e) P(catch | toothache)
```

= Naive Bayes for text

One cause with many effects, all independent given the cause, is called a _naive Bayes_ model:
$ bold(upright(P))(C | e_1, ..., e_n) = alpha thin bold(upright(P))(C) product_(i = 1)^n bold(upright(P))(e_i | C). $
To sort messages, let the cause be the topic, and let each effect be that a certain word occurs. The numbers come from
counting in messages that are sorted already. Our collection has twenty, on three topics.

```symprob new keep answer
documents "../mail.csv"
P(Topic)
```

```symprob keep no-legend
P(Topic | has("free today"))
```

Notice the zero. No message about sport happened to contain "today", so that one word rules the topic out, whatever
else the message says. The usual remedy is _smoothing_: pretend that each word was seen once more, and missed once
more, in each topic.

*Exercise.* Sort the same message with smoothing.

```symprob new no-legend
documents "../mail.csv" smoothing 1
(f) P(Topic | has("free today"))
```

The model is naive because words are plainly not independent: "free" and "kick" go together in sport. It counts such
evidence twice, so its probabilities are too confident. The topic that it ranks first is often right all the same.

= What to remember

- The joint distribution answers every question, by adding cells and normalising, but it is too large to write down.
- Bayes' rule turns a likelihood into a posterior, and cannot do so without a prior.
- Conditional independence breaks the joint distribution into pieces that are small enough to learn.
