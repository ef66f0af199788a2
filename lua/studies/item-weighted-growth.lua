-- Item-weighted likelihood for growth, against four other estimators
-- After "Item-Weighted Likelihood Method for Measuring Growth in Longitudinal Study With Tests Composed of
-- Both Dichotomous and Polytomous Items" (2021). A replication here is a batch of the paper's.
local quick = ...
local PERSONS = quick and 100 or 1000
local METHODS = { "ml", "map", "wle", "twle", "iwle" }

-- So many dichotomous and polytomous items.
local TESTS = { "7d+3p", "5d+5p", "3d+7p", "20d+10p", "15d+15p", "10d+20p", "40d+20p", "30d+30p", "20d+40p" }
local LEVELS = {}
for level = 1, 17 do
    LEVELS[level] = (level - 9) / 2
end

local function draw_bank(c, r)
    local binary, others = c.test:match("(%d+)d%+(%d+)p")
    local bank = {}
    for i = 1, tonumber(binary) do
        local slope = c.simulation == 2 and r.uniform(0.5, 1.5) or 1
        bank[i] = { item = "d" .. i, model = slope == 1 and "rasch" or "2pl", a = slope, b = r.normal() }
    end
    for i = 1, tonumber(others) do
        bank[#bank + 1] = { item = "p" .. i, model = "pcm", a = 1, b1 = r.normal(-1.5, 0.2),
            b2 = r.normal(-0.5, 0.2), b3 = r.normal(0.5, 0.2), b4 = r.normal(1.5, 0.2) }
    end
    bank[1].D = 1
    return ogive.bank(bank)
end

-- As in the paper, whoever has no ML estimate is left out under every method.
local function kept(estimates, ml)
    local values = {}
    for person = 1, PERSONS do
        values[person] = ml[person] and estimates[person] or 0 / 0
    end
    return values
end

local function estimate(operation, answers, bank)
    return operation(answers, { bank = bank, method = METHODS, prior = "uniform(-4,4)" }):columns("persons")
end

local function two_occasions(c, r, bank)
    local gain = c.theta < -2 and 1 or c.theta > 2 and 0.6 or 0.8
    local answers = ogive.simulate(bank, { persons = PERSONS, theta = c.theta, gains = gain, gain_sd = 0 })
    local scores = estimate(ogive.growth, answers, bank)
    for _, method in ipairs(METHODS) do
        r.add { method = method, gain = gain, estimate = kept(scores["theta1_" .. method], scores.gain2_ml),
            estimated_gain = kept(scores["gain2_" .. method], scores.gain2_ml) }
    end
end

local function one_occasion(c, r, bank)
    local scores = estimate(ogive.score, ogive.simulate(bank, { persons = PERSONS, theta = c.theta }), bank)
    for _, method in ipairs(METHODS) do
        r.add { method = method, estimate = kept(scores["theta_" .. method], scores.theta_ml) }
    end
end

local function errors(name, title, where, by, fields)
    return { name = name, title = title, where = where, by = by, unit = "observation",
        on_request = not where.test,
        columns = { "bias = bias" .. fields, "rmse = rmse" .. fields, "rmsd = error_sd" .. fields } }
end

local ABILITY, GAIN = "(estimate, theta)", "(estimated_gain, gain)"
local BY_LEVEL, BY_GAIN = { "test", "theta", "method" }, { "test", "gain", "method" }
local SOME_LEVELS = { -4, -3, 0, 3, 4 }
local tables = {
    { name = "correlation", title = "Table 1: correlation with the true initial ability and gain",
        where = { simulation = 1 }, by = { "test", "method" }, unit = "observation",
        columns = { "initial = correlation" .. ABILITY, "gain = correlation" .. GAIN } },
    errors("initial_20d10p", "From Table 2: initial ability, by 20 binary and 10 partial credit items",
        { simulation = 1, test = "20d+10p", theta = SOME_LEVELS }, { "theta", "method" }, ABILITY),
    errors("gain_20d10p", "Table 3: the gain, by the same test",
        { simulation = 1, test = "20d+10p" }, { "gain", "method" }, GAIN),
    errors("ability_20d10p", "From simulation 2: one occasion, with 2PL items",
        { simulation = 2, test = "20d+10p", theta = SOME_LEVELS }, { "theta", "method" }, ABILITY),
    errors("initial", "Tables 2, 4 and 6, for every test", { simulation = 1 }, BY_LEVEL, ABILITY),
    errors("gain", "Tables 3, 5 and 7, for every test", { simulation = 1 }, BY_GAIN, GAIN),
    errors("gain_by_level", "The gain at each initial ability", { simulation = 1 }, BY_LEVEL, GAIN),
    errors("ability", "Simulation 2, for every test", { simulation = 2 }, BY_LEVEL, ABILITY),
}

local ESTIMATED = { initial = "initial ability", gain_by_level = "the gain", ability = "ability" }
local figures = {}
for _, name in ipairs { "initial", "gain_by_level", "ability" } do
    for _, test in ipairs { "20d+10p", "15d+15p", "10d+20p" } do
        figures[#figures + 1] = { name = "figure" .. #figures + 3, table = name, where = { test = test },
            title = ("RMSE of %s, %s"):format(ESTIMATED[name], test), x = "theta", y = "rmse" }
    end
end

return {
    title = "Item-weighted likelihood for growth, against four other estimators",
    conditions = {
        { simulation = 1, test = TESTS, theta = LEVELS },
        { simulation = 2, test = TESTS, theta = LEVELS, replicate = one_occasion },
    },
    replications = 1,
    prepare = draw_bank,
    replicate = two_occasions,
    tables = tables,
    figures = figures,
    notes = {
        "The paper's text gives no figure from its tables, so there is none to set beside ours.",
        "People with a zero or perfect score are absent under every method, as in the paper.",
        "map has a uniform prior on (-4, 4) at each occasion, which favours it at the ends of the scale.",
        "The paper does not give its 2PL slopes. They are drawn evenly from 0.5 to 1.5 here.",
    },
}
