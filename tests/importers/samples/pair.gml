Creator "example"
graph
[
  # A comment.
  directed 1
  node [ id 7 label "caf&#233; &quot;A&quot;" graphics [ x 1.5 fill "#ff0000" ] ]
  edge [ source 7 target 3 tag "p" tag "q" ]
  node [ id 3 ]
]
