-- Huang (2017), Mixture IRT model with a higher-order structure for latent traits: Tables 1 to 6.
local TESTS = { "a", "b", "c", "d", "e" }
local CLASSES = { "majority", "minority" }

local LINEAR = { loadings = { 0.9, 0.8, 0.7, 0.6, 0.5 }, means = { 0, -0.5 } }
local QUADRATIC = {
    loadings = { 1, 1.05, 1.119, 0.986, 1.093 },
    loadings2 = { -0.253, -0.251, -0.185, -0.203, -0.21 },
    residuals = { 0.976, 0.944, 0.945, 1.116, 1.001 },
    means = { 0.25, -0.25 },
}
local SLOPED = { loadings = { 0.9, 0.8, 0.7, 0.6, 0.5, 0.5, 0.6, 0.7, 0.8, 0.9 }, means = { 0, -0.5 } }

-- For each model: the item type, the true values, and what the fit needs beyond the defaults.
local MODELS = {
    linear = { "rasch", LINEAR },
    quadratic = { "rasch", QUADRATIC, degree = 2, scale = "loading" },
    ["2pl"] = { "2pl", SLOPED },
    ["3pl"] = { "3pl", SLOPED },
}

local function prepare(c, r)
    local design = {
        structure = "higher-order", subtests = TESTS, items = c.items, persons = 1,
        classes = 2, shares = { 0.6, 0.4 }, difficulties = "-2:2", dif = { 0.5, -0.5 },
        slopes = "0.5:1.5", guessing = { "0.2:0.3", "0.1:0.2" }, seed = r.seed_for("items"),
    }
    for name, value in pairs(MODELS[c.model][2]) do
        design[name] = value
    end
    return ogive.simulate(MODELS[c.model][1], design)
end

local function add_items(r, fitted, true_items)
    for i, row in ipairs(fitted) do
        local test = (i - 1) * #TESTS // #fitted + 1
        for _, kind in ipairs { "a", "b", "c" } do
            if row["se_" .. kind] then
                r.add { kind = kind, parameter = kind .. test, item = kind == "c" and row.trait or row.item,
                    class = CLASSES[row.class], estimate = row[kind], truth = true_items[i][kind] }
            end
        end
    end
end

local function add_traits(r, fitted, true_traits)
    local names = { mean = "mean", var = "var", loading = "loading%d", loading2 = "quadratic%d" }
    names.residual_var = "residual"
    for i, row in ipairs(fitted) do
        for _, kind in ipairs { "mean", "var", "loading", "loading2", "residual_var" } do
            local repeated = kind:find("loading") and row.class == 2 and row[kind] == fitted[i - 1][kind]
            if row["se_" .. kind] and not repeated then
                r.add { kind = kind, parameter = names[kind]:format((i - 1) // 2), class = CLASSES[row.class],
                    item = row.trait, estimate = row[kind], truth = true_traits[i][kind] }
            end
        end
    end
end

-- The mean of `measure` over everyone, or over those truly in one class.
local function average(fitted, people, class, measure)
    local sum, count = 0, 0
    for n, person in ipairs(people) do
        if person.class == (class or person.class) then
            sum, count = sum + measure(fitted[n], person), count + 1
        end
    end
    return sum / count
end

local function rightly_classed(estimate, truth)
    return estimate.class == truth.class and 1 or 0
end

local function add_persons(r, fitted, people)
    local function rmse(trait, class)
        local column = "theta_" .. trait
        return math.sqrt(average(fitted, people, class, function(estimate, truth)
            return (estimate[column] - truth[column]) ^ 2
        end))
    end
    for test, trait in ipairs(TESTS) do
        r.add { criterion = "rmse test " .. test, value = rmse(trait) }
    end
    for class = 0, 2 do
        local who, only = CLASSES[class] or "all", CLASSES[class] and class
        r.add { criterion = "rmse general " .. who, value = rmse("general", only) }
        r.add { criterion = "classified " .. who, value = average(fitted, people, only, rightly_classed) }
    end
end

local function replicate(c, r, truth)
    local model = MODELS[c.model]
    -- Both structures are fitted to the same people.
    local data = ogive.simulate(truth, { persons = c.n, seed = r.seed_for(c.model, c.n, c.items, r.number) })
    local fit = data:mcmc {
        model = model[1], structure = c.fitted, classes = 2, degree = model.degree, scale = model.scale,
        priors = "paper",
        max_draws = 600, -- ample for posterior means; a run that ends there is counted as unconverged
    }
    add_items(r, fit:table("items"), truth:table("items"))
    if c.fitted == "higher-order" then
        add_traits(r, fit:table("traits"), truth:table("traits"))
    end
    add_persons(r, fit:table("persons"), data:table("persons"))
end

-- Tables 1 to 4. A line holds bias and RMSE for the majority and then the minority with 20 items, and the
-- same with 30; then, for a set of parameters, the SD of each of those eight across the set.
local RECOVERY = {
    [[
b1          .015  .125  .015  .176  .013  .122  .013  .160  .031  .017  .035  .045  .023  .017  .028  .031
b2          .003  .122  .003  .175  .019  .115  .019  .156  .029  .017  .029  .028  .025  .021  .030  .030
b3          .008  .119  .008  .171  .010  .109  .010  .151  .023  .014  .035  .039  .018  .017  .026  .030
b4          .015  .119  .015  .169  .019  .111  .019  .147  .025  .022  .035  .023  .027  .015  .022  .023
b5          .000  .123  .000  .170  .015  .109  .015  .152  .028  .019  .040  .028  .025  .015  .023  .026
mean           -     - -.007  .099     -     -  .021  .096
var            -     -  .065  .198     -     - -.005  .111
loading1    .009  .053     -     -  .020  .040     -     -
loading2   -.017  .053     -     -  .016  .035     -     -
loading3   -.004  .044     -     -  .007  .030     -     -
loading4   -.015  .040     -     -  .008  .034     -     -
loading5    .000  .044     -     -  .010  .039     -     -
residual    .009  .070  .012  .090  .003  .055  .009  .071  .016  .020  .025  .018  .008  .009  .011  .013
]],
    [[
b1          .007  .088  .007  .120  .004  .083  .004  .101  .024  .013  .016  .022  .015  .011  .020  .015
b2          .007  .088  .007  .113 -.002  .080 -.002  .103  .023  .014  .022  .024  .019  .014  .024  .025
b3          .006  .081  .006  .117  .002  .080  .002  .100  .016  .013  .020  .023  .013  .011  .019  .015
b4         -.001  .086 -.001  .115  .005  .082  .005  .104  .023  .015  .020  .018  .015  .014  .019  .015
b5          .001  .084  .001  .116  .003  .082  .003  .102  .016  .015  .022  .023  .017  .012  .016  .018
mean           -     -  .001  .082     -     -  .009  .067
var            -     - -.009  .096     -     - -.008  .082
loading1    .011  .037     -     -  .006  .025     -     -
loading2    .005  .029     -     -  .000  .032     -     -
loading3   -.001  .022     -     -  .003  .039     -     -
loading4    .002  .026     -     - -.001  .023     -     -
loading5   -.003  .034     -     -  .002  .026     -     -
residual    .003  .047  .001  .067 -.004  .044  .016  .058  .006  .007  .015  .010  .004  .007  .014  .016
]],
    [[
b1          .020  .092  .020  .123 -.002  .087 -.002  .114  .025  .017  .020  .020  .018  .014  .023  .020
b2          .030  .098  .030  .130  .011  .085  .011  .114  .030  .017  .025  .021  .014  .012  .019  .016
b3          .027  .096  .027  .126  .003  .092  .003  .111  .030  .017  .024  .019  .017  .012  .016  .018
b4          .026  .098  .026  .133  .003  .091  .003  .117  .024  .015  .031  .026  .018  .014  .020  .017
b5          .028  .095  .028  .128  .009  .086  .009  .113  .021  .016  .026  .025  .018  .016  .020  .015
mean           -     -  .001  .036     -     -  .006  .051
var         .029  .110  .009  .135 -.016  .099 -.012  .100
loading2    .010  .045     -     -  .005  .040     -     -
loading3    .000  .048     -     -  .012  .061     -     -
loading4    .016  .055     -     -  .011  .041     -     -
loading5    .015  .049     -     - -.004  .049     -     -
quadratic1 -.008  .039     -     -  .000  .048     -     -
quadratic2 -.004  .044     -     - -.006  .046     -     -
quadratic3 -.010  .043     -     - -.005  .048     -     -
quadratic4  .001  .036     -     -  .001  .049     -     -
quadratic5 -.023  .048     -     - -.009  .047     -     -
residual   -.001  .080  .000  .121  .013  .073  .003  .100  .016  .011  .013  .012  .004  .005  .022  .014
]],
    [[
b1          .010  .075  .010  .100  .009  .067  .009  .088  .017  .011  .016  .014  .011  .011  .017  .013
b2          .010  .076  .010  .096  .015  .072  .015  .091  .017  .011  .021  .018  .009  .009  .018  .014
b3         -.001  .074 -.001  .094  .016  .070  .016  .093  .013  .011  .013  .010  .011  .011  .016  .015
b4          .008  .076  .008  .098  .012  .070  .012  .086  .022  .012  .015  .013  .010  .010  .019  .013
b5          .008  .074  .008  .101  .006  .077  .006  .094  .016  .011  .017  .011  .014  .011  .014  .016
mean           -     -  .001  .039     -     - -.003  .030
var        -.006  .082  .003  .093 -.024  .072 -.029  .081
loading2    .012  .038     -     -  .012  .040     -     -
loading3    .007  .039     -     -  .019  .046     -     -
loading4    .011  .038     -     -  .017  .044     -     -
loading5    .002  .030     -     -  .022  .045     -     -
quadratic1  .000  .032     -     -  .000  .030     -     -
quadratic2 -.005  .039     -     - -.010  .041     -     -
quadratic3  .003  .037     -     - -.009  .038     -     -
quadratic4 -.005  .041     -     - -.008  .043     -     -
quadratic5  .004  .041     -     - -.006  .033     -     -
residual    .003  .067  .011  .096 -.004  .058 -.003  .071  .017  .005  .024  .010  .005  .012  .019  .006
]],
}

local function recovery_table(number, model, n, spread)
    local paper, first = { "items parameter class bias rmse" }, spread and 9 or 1
    for parameter, line in RECOVERY[number]:gmatch("(%a%w*) ([^\n]*)") do
        local figure = {}
        for word in line:gmatch("%S+") do
            figure[#figure + 1] = word
        end
        for cell = 0, figure[first] and 3 or -1 do
            paper[#paper + 1] = ("%d %s %s %s %s"):format(20 + cell // 2 * 10, parameter,
                CLASSES[cell % 2 + 1], figure[first + 2 * cell], figure[first + 2 * cell + 1])
        end
    end
    return {
        name = ("table%d%s"):format(number, spread and "_sd" or ""),
        title = ("The %s Rasch model, %d people%s"):format(model, n, spread and ": SDs within a set" or ""),
        where = { model = model, n = n, kind = spread and { "b", "residual_var" } },
        by = { "items", "parameter", "class" }, over = "item",
        columns = spread and { "bias = sd of bias", "rmse = sd of rmse" } or { "bias", "rmse" },
        paper = table.concat(paper, "\n"), on_request = spread,
    }
end

-- Turns lines of a label and one figure for each of `columns` into records.
local function by_condition(label, statistic, columns, text)
    local lines = { ("%s %s %s"):format(columns.names, label, statistic) }
    for name, line in text:gmatch('("[^"]+")([^\n]*)') do
        local next_figure = line:gmatch("%S+")
        for _, condition in ipairs(columns) do
            lines[#lines + 1] = ("%s %s %s"):format(condition, name, next_figure())
        end
    end
    return table.concat(lines, "\n")
end

local RASCH_COLUMNS = {
    names = "model n items", "linear 1000 20", "linear 1000 30", "linear 2000 20", "linear 2000 30",
    "quadratic 2000 20", "quadratic 2000 30", "quadratic 3000 20", "quadratic 3000 30",
}
local SLOPED_COLUMNS = {
    names = "model fitted items",
    "2pl higher-order 20", "2pl higher-order 30", "2pl testlet 20", "2pl testlet 30",
    "3pl higher-order 20", "3pl higher-order 30", "3pl testlet 20", "3pl testlet 30",
}

return {
    title = "Higher-order mixture IRT (Huang 2017)",
    notes = {
        "b1 to b5 are the five tests' difficulties. The paper's mixture bifactor model is the testlet one.",
        "Estimates are posterior means under the paper's priors, with classes numbered by falling share.",
    },
    conditions = {
        { model = "linear", fitted = "higher-order", n = { 1000, 2000 }, items = { 20, 30 } },
        { model = "quadratic", fitted = "higher-order", n = { 2000, 3000 }, items = { 20, 30 } },
        { model = { "2pl", "3pl" }, fitted = { "higher-order", "testlet" }, n = 2000, items = { 20, 30 } },
    },
    replications = 30,
    paper_n = 30,
    quick = {
        conditions = { model = "linear", fitted = "higher-order", n = 1000, items = { 20, 30 } },
        replications = 4,
    },
    prepare = prepare,
    replicate = replicate,
    tables = {
        recovery_table(1, "linear", 1000), recovery_table(1, "linear", 1000, true),
        recovery_table(2, "linear", 2000), recovery_table(2, "linear", 2000, true),
        recovery_table(3, "quadratic", 2000), recovery_table(3, "quadratic", 2000, true),
        recovery_table(4, "quadratic", 3000), recovery_table(4, "quadratic", 3000, true),
        {
            name = "table5", title = "Recovery of people's traits and classes by the Rasch models",
            where = { model = { "linear", "quadratic" } }, by = { "model", "n", "items", "criterion" },
            columns = { "value = mean(value)" },
            paper = by_condition("criterion", "value", RASCH_COLUMNS, [[
                "rmse test 1"            .429 .371 .426 .371 .520 .443 .517 .442
                "rmse test 2"            .441 .383 .441 .381 .524 .441 .521 .441
                "rmse test 3"            .455 .391 .454 .390 .526 .447 .526 .445
                "rmse test 4"            .463 .399 .464 .397 .531 .450 .529 .448
                "rmse test 5"            .473 .403 .469 .404 .531 .449 .527 .448
                "rmse general majority"  .472 .439 .468 .436 .498 .486 .501 .483
                "rmse general minority"  .613 .610 .613 .607 .448 .427 .448 .433
                "classified majority"    .906 .925 .901 .920 .899 .920 .888 .916
                "classified minority"    .727 .820 .763 .859 .724 .821 .760 .840 ]]),
        },
        {
            name = "table6", title = "2PL and 3PL parameters, under the true model and the testlet one",
            where = { model = { "2pl", "3pl" }, kind = { "a", "b", "c", "loading" } },
            by = { "model", "fitted", "items", "kind" }, over = { "item", "class" },
            columns = { "rmse", "sd_rmse = sd of rmse" },
            paper = by_condition("kind", "rmse", SLOPED_COLUMNS, [[
                "b"        .161 .155 .551 .516 .226 .220 .580 .565
                "a"        .123 .113 .312 .297 .181 .164 .309 .297
                "c"           -    -    -    - .019 .014 .024 .016
                "loading"  .031 .026    -    - .037 .034    -    - ]]),
        },
        {
            name = "table6_persons", title = "People's traits and classes under the same models",
            where = { model = { "2pl", "3pl" } }, by = { "model", "fitted", "items", "criterion" },
            columns = { "value = mean(value)" },
            paper = by_condition("criterion", "value", SLOPED_COLUMNS, [[
                "rmse test 1"       .439 .380 .644 .590 .514 .450 .685 .645
                "rmse test 2"       .458 .395 .610 .555 .549 .479 .656 .608
                "rmse test 3"       .463 .392 .601 .548 .539 .465 .652 .609
                "rmse test 4"       .457 .401 .628 .604 .538 .473 .685 .628
                "rmse test 5"       .436 .391 .706 .705 .519 .464 .749 .712
                "rmse general all"  .558 .528 .555 .526 .602 .567 .599 .566
                "classified all"    .925 .958 .925 .958 .895 .933 .895 .933 ]]),
        },
    },
}
