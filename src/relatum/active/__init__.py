"""The question loop: what to ask next, and how good the model is. It knows no storage.

`loop` is the front door; `questions` and `reports` are what goes in and out. The `ledger` keeps who
was asked what, `answers` decides who is believed, and `known` says what follows for each sentence.
At each refit the `learner` turns that into `lessons`, scores the pool's `entries`, and leaves a `plan`,
in the order that `ranking` and the `strategies` give. `choice` decides which model predicts each type,
and `audits` measure it. `simulation` drives it all with gold labels as the `expert`.
"""
