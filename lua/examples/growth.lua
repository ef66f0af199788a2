-- Growth from start to finish, on a C-test that 1,675 students took twice.
-- Run it with: ogive run lua/examples/growth.lua [FILE_FOR_THE_SCORES.csv]

local options = { occasions = { "T1", "T2" }, method = { "wle", "iwle" } }

-- With no bank, the items are calibrated from the data and held equal across the occasions.
local growth = ogive.growth("ctest_prepost", options)
print(growth)

-- The population's gain is estimated directly, so measurement error does not inflate its spread.
local second = growth:table("occasions")[2]
print(("Mean gain %.2f (SE %.2f), with an SD of %.2f."):format(second.gain, second.se_gain, second.gain_sd))

-- An item that became easier or harder by itself biases the gain. See how much the gain depends on those.
options.exclude = {}
for _, row in ipairs(growth:table("drift")) do
    if row.drifts then table.insert(options.exclude, row.item .. "*") end
end
if #options.exclude > 0 then
    local steady = ogive.growth("ctest_prepost", options):table("occasions")[2]
    print(("Without the %d items that drift, the mean gain is %.2f."):format(#options.exclude, steady.gain))
end

-- One person's gain carries the error of two scores. Someone who missed an occasion has none.
local measured, gained = 0, 0
for _, person in ipairs(growth:table("persons")) do
    if person.gain2 then measured = measured + 1 end
    if person.reliable2 and person.gain2 > 0 then gained = gained + 1 end
end
print(("Of the %d who came both times, %d gained reliably."):format(measured, gained))

if arg[1] then growth:write(arg[1], { table = "persons" }) end
