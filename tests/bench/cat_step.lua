-- Times a step of an adaptive test, with its candidates, ranks and what-ifs, on banks of 10,000 items.
math.randomseed(1)

local function bank(groups)
    local items = {}
    for i = 1, 10000 do
        local item = { item = "i" .. i, a1 = 0.7 + math.random(), d = 8 * math.random() - 4, D = 1 }
        for g = 1, groups do
            item["a" .. g + 1] = i % groups + 1 == g and 0.3 + math.random() or 0
        end
        items[i] = item
    end
    return items
end

local cases = { { 0, "mfi", "eap" }, { 0, "mepv", "eap" }, { 2, "e", "map" }, { 2, "d", "eap" } }
for _, case in ipairs(cases) do
    local groups, rule, method = table.unpack(case)
    local test = ogive.cat_start(bank(groups), { rule = rule, method = method, max_items = 40, seed = 1 })
    local slowest = 0
    for _ = 1, 39 do
        local began = os.clock()
        test:simulate():what_if()
        slowest = math.max(slowest, os.clock() - began)
    end
    local report = "10,000 items, %d groups, %s %s: slowest step %.1f ms"
    print(report:format(groups, rule, method, 1e3 * slowest))
end
