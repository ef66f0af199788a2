-- Finding DIF with no anchor items, on a mathematics exam that was set in two versions.
-- Run it with: ogive run lua/examples/dif_path.lua

-- The groups had different versions of eight of the 13 items. The path is not told which.
local reworded = {
    quad = true, interest = true, annuity = true, payflow = true,
    matrix = true, planning = true, hesse = true, implicit = true,
}

local path = ogive.path("math_exam", { group = "group", bootstrap = 500, seed = 1 })
print(path:table("verdict")[1].text)

-- p_boot is the share of bootstrap samples in which the effect is exactly zero.
for _, row in ipairs(path:table("dif")) do
    print(("  %-9s %+.2f logits in group 2, SE %.2f, p_boot %.2f; %s"):format(
        row.item, row.effect, row.se, row.p_boot, reworded[row.item] and "two versions" or "one version"))
end

-- If every item is held equal, the harder version passes for a weaker group.
local equal = ogive.fit("math_exam", { group = "group" })
local refit = path:refit()
print(("Group 2's mean is %+.2f with every item held equal, and %+.2f with these set free."):format(
    equal:table("classes")[2].mean, refit:table("classes")[2].mean))
print(("BIC falls from %.1f to %.1f."):format(equal.bic, refit.bic))

-- Now hide the groups. Latent classes have only the answers to go on.
local latent = ogive.path("math_exam", { classes = 2, criterion = "bic", seed = 1 })
for _, row in ipairs(latent:table("verdict")) do print(row.text) end

-- The result at a lambda is an ordinary fit, so its classes can be set beside what is known of the people.
for _, row in ipairs(latent:table("covariates")) do
    if row.covariate == "group" then
        print(("  In group %s, %.0f%% are in class 1."):format(row.level, 100 * row.share_1))
    end
end
