-- An adaptive test of one trait, a step at a time
return {
    title = "One-trait CAT",
    { test = ogive.cat_start("bank_teaching", { max_items = 12, seed = 1 }), text = [[
Before any answer we know only how ability is spread in the population. Read the question aloud, look at
what each answer would do, and press r for right or w for wrong.]] },
    { text = [[
Go on for a few items. Each answer moves the belief and narrows it, a surprising one moves it further,
and the next item follows. u takes an answer back: try the other one.]] },
    { test = ogive.cat_start("bank_teaching", { max_items = 12, seed = 2 }), text = [[
Now a simulated examinee with a hidden ability answers: Space for one item, a for all. Guess the ability
before the end reveals it. c changes the rule at any point.]] },
    { view = "race", text = [[
The same examinee under each rule, and on a fixed form. n brings another. Does one rule always end
nearest the truth?]] },
    { view = "crowd", text = [[
A thousand examinees settle it. How many items does mfi need to match the whole fixed form? The price is
exposure: its favourite items are seen by nearly everyone.]] },
}
