-- Several traits at once: D, A, Ds and E on a bifactor bank
local function test(rule)
    return ogive.cat_start("bank_like", { rule = rule, max_items = 40, seed = 1 })
end

return {
    title = "Bifactor rules",
    { test = test("d"), text = [[
Each item measures the general trait G and at most one group trait. The ellipse is where the person
could be. D shrinks its volume. Press Space a few times; x and y choose the traits.]] },
    { test = test("a"), text = [[
A shrinks the sum of the variances. It seldom disagrees much with D: compare their ranks as you press
Space.]] },
    { test = test("ds"), text = [[
Ds cares about G alone. It prefers items with no group trait, and the group traits stay vague.]] },
    { test = test("e"), text = [[
E shortens the longest axis. At first several are equally long and one item can shorten only one, so
every item ties and D decides. Watch the tie end.]] },
    { view = "crowd", test = test("d"), text = [[
Ds measures G best. Press x for the group traits, where it is worst. Use Ds when only the general score
is reported, and D or A when the groups are too.]] },
}
