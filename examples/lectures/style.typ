#let lecture(title, body) = {
  set document(title: title)
  set page(paper: "a4", margin: (x: 25mm, y: 25mm), numbering: "1")
  set text(font: "New Computer Modern", size: 11pt, lang: "en")
  set par(justify: true)
  set heading(numbering: "1.1")
  show heading: set block(above: 1.7em, below: 1em)
  align(center, text(1.7em, weight: "bold", title))
  v(1em)
  body
}
