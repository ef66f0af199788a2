-- Times simulate, score, growth and cat on inputs unlike the usual workloads, in cpu time for each answer.
-- Usage: ogive run known_items.lua [PATTERN], where the Lua pattern picks cases by name.
local pattern = ... or ""
math.randomseed(1)

local function uniform(low, high)
    return low + (high - low) * math.random()
end

-- `odd` is the model of the first item alone.
local function bank(design)
    local items = {}
    for i = 1, design.items do
        local model, groups = i == 1 and design.odd or design.model, design.groups or 0
        local item = { item = "q" .. i, model = model, D = 1 }
        item.c = model == "3pl" and uniform(0.1, 0.3) or nil
        local slope, place = (model == "rasch" or model == "pcm") and 1 or uniform(0.7, 2), uniform(-2.5, 2.5)
        local steps = (model == "graded" or model:find("pcm")) and (design.categories or 5) - 1
        item[groups > 0 and "a1" or "a"] = slope
        for g = 1, groups do
            item["a" .. g + 1] = i % groups + 1 == g and uniform(0.4, 1.2) or 0
        end
        for k = 1, steps or 1 do
            item[steps and "d" .. k or "d"] = -slope * (place + 0.6 * (k - ((steps or 1) + 1) / 2))
        end
        items[i] = item
    end
    return ogive.bank(items)
end

-- Runs each job of a case, and prints a line of their times.
local function report(name, unit, count, words, job)
    local times = {}
    for word in words:gmatch("%S+") do
        if (name .. " " .. word):find(pattern) then
            collectgarbage()
            local seconds = job(word)
            times[#times + 1] = ("%s %.3g"):format(word, seconds / count * (unit == "ns" and 1e9 or 1e6))
        end
    end
    if #times > 0 then
        print(("%s, %s: %s"):format(name, unit, table.concat(times, ", ")))
    end
end

local function timed(operation, input, options)
    local began = os.clock()
    operation(input, options)
    return os.clock() - began
end

local ONE, SEVERAL = "simulate wle ml map eap twle iwle", "simulate map eap"
for _, case in ipairs {
    { "2pl", model = "2pl" },
    { "2pl, a million people", model = "2pl", persons = 1000000, methods = "simulate wle eap" },
    { "2pl, 500 items", model = "2pl", items = 500, persons = 1000 },
    { "2pl, sparse booklets", model = "2pl", items = 500, missing = 0.94 },
    { "2pl, one 3pl item", model = "2pl", odd = "3pl" },
    { "rasch, a few blanks", model = "rasch", missing = 0.02 },
    { "rasch, one graded item", model = "rasch", odd = "graded" },
    { "3pl", model = "3pl" },
    { "gpcm, 7 categories", model = "gpcm", categories = 7, persons = 4000 },
    { "graded, 7 categories", model = "graded", categories = 7, persons = 4000 },
    { "10 groups", model = "2pl", groups = 10, persons = 4000, methods = SEVERAL },
    { "10 groups, 3pl", model = "3pl", groups = 10, persons = 4000, methods = SEVERAL },
    { "growth, 2pl", model = "2pl", gains = { 0.5 }, persons = 4000 },
    { "growth, 6 occasions", model = "2pl", gains = { 1, 0, 0, 0, 1 }, items = 20, persons = 4000 },
} do
    case.items, case.persons = case.items or 60, case.persons or 10000
    local items, data = bank(case), nil
    local drawing = { persons = case.persons, missing = case.missing, gains = case.gains, seed = 1 }
    local answers = case.persons * case.items * (1 - (case.missing or 0)) * (#(case.gains or {}) + 1)
    report("score " .. case[1], "ns", answers, case.methods or ONE, function(method)
        if method == "simulate" then
            return timed(ogive.simulate, items, drawing)
        end
        data = data or ogive.simulate(items, drawing)
        return timed(case.gains and ogive.growth or ogive.score, data, { bank = items, method = method })
    end)
end

ONE = "mfi:eap mfi:map mfi:wle mfi:iwle mpwi:eap mepv:eap kl:eap near_b:eap stratified:eap"
    .. " random:eap fixed:eap"
SEVERAL = "d:map d:eap d:ml a:map ds:map e:map trace:map kl:map"
for _, case in ipairs {
    { "2pl", model = "2pl" },
    { "3pl", model = "3pl" },
    { "graded, 7 categories", model = "graded", categories = 7, simulees = 50 },
    { "gpcm, 7 categories", model = "gpcm", categories = 7, simulees = 50 },
    { "10,000 items", model = "2pl", items = 10000, simulees = 50 },
    { "2 groups", model = "2pl", groups = 2 },
    { "2 groups, 3pl", model = "3pl", groups = 2 },
    { "10 groups", model = "2pl", groups = 10, simulees = 100 },
    { "10 groups, 10,000 items", model = "2pl", groups = 10, items = 10000, simulees = 20 },
} do
    case.items, case.simulees = case.items or 400, case.simulees or 300
    local items = bank(case)
    report("cat " .. case[1], "us", 40 * case.simulees, case.groups and SEVERAL or ONE, function(run)
        local rule, method = run:match("(.*):(.*)")
        local options = { rule = rule, method = method, max_items = 40, simulees = case.simulees, seed = 1 }
        return timed(ogive.cat, items, options)
    end)
end
