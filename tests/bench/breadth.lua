-- Writes the files of one design that breadth.sh times. A name that is no design is a bundled dataset's.
-- Usage: ogive run breadth.lua FOLDER NAME SEED
local folder, name, seed = ...

-- Changes to a row of answers, given its number. Row 0 holds the names.
local function one_blank(cells, row)
    cells[3] = row == 7 and "" or cells[3]
end

local function weights(cells, row)
    cells[#cells + 1] = row == 0 and "w" or ("%.3f"):format(math.exp(2 * math.random()))
end

-- Everyone takes two neighbouring blocks of twenty items.
local function booklets(cells, row)
    for item = 1, row > 0 and #cells or 0 do
        local block = ((item - 1) // 20 - row) % (#cells // 20)
        cells[item] = block < 2 and cells[item] or ""
    end
end

-- Ten covariates, and the weights of a survey: the whole sample's and twenty replicates of it.
local function background(cells, row)
    for term = 1, 10 do
        cells[#cells + 1] = row == 0 and "z" .. term or ("%.2f"):format(math.random())
    end
    for replicate = 0, 20 do
        local column = replicate == 0 and "W_FSTUWT" or "W_FSTR" .. replicate
        cells[#cells + 1] = row == 0 and column or replicate == 0 and "1" or math.random(0, 1) + 0.5
    end
end

-- Every third item is worded the other way round.
local function reversed(cells, row)
    for item = 3, row > 0 and #cells or 0, 3 do
        cells[item] = 4 - tonumber(cells[item])
    end
end

local function subtests(structure, count, persons, items)
    return { structure = structure, subtests = count, items = items or 8, persons = persons, slopes = "1:2" }
end

-- The design also has a workspace, which holds this operation's result.
local function saved(operation, options)
    return function(path)
        options.seed = tonumber(seed)
        return ogive[operation](path, options)
    end
end

local explore = { structure = "exploratory", traits = 3 }

local designs = {
    small = { "2pl", { persons = 400, items = 12 } },
    usual = { "2pl", { persons = 8000, items = 45 } },
    tenfold = { "2pl", { persons = 80000, items = 45 } },
    million = { "2pl", { persons = 1000000, items = 60 } },
    one_blank = { "2pl", { persons = 80000, items = 45 }, one_blank },
    blanks = { "2pl", { persons = 80000, items = 45, missing = 0.05 } },
    weights = { "2pl", { persons = 80000, items = 45 }, weights },
    booklets = { "2pl", { persons = 20000, items = 240 }, booklets },
    items_500 = { "2pl", { persons = 4000, items = 500 } },
    guessing = { "3pl", { persons = 8000, items = 45, slopes = "1:2" } },
    categories_7 = { "graded", { persons = 6000, items = 25, categories = 7, slopes = "1:2" } },
    groups_6 = { "2pl", { persons = 12000, items = 30, groups = 6 } },
    higher_10 = { "2pl", subtests("higher-order", 10, 4000) },
    bifactor_10 = { "2pl", subtests("bifactor", 10, 4000) },
    testlets_10 = { "rasch", { structure = "testlet", subtests = 10, items = 8, persons = 4000 } },
    classes_2 = { "rasch", { persons = 3000, items = 24, classes = 2, dif = { 1, -1 } } },
    classes_2_tenfold = { "rasch", { persons = 30000, items = 24, classes = 2, dif = { 1, -1 } } },
    classes_5 = { "rasch", { persons = 10000, items = 40, classes = 5, dif = "-2:2", means = 0 } },
    waves = { "rasch", { persons = 8000, items = 30, gains = { 0.4, 0.3 } } },
    waves_tenfold = { "rasch", { persons = 80000, items = 30, gains = { 0.4, 0.3 } } },
    correlated_5 = { "2pl", subtests("correlated", 5, 4000) },
    correlated_10 = { "2pl", subtests("correlated", 10, 4000) },
    likert_5 = { "graded", subtests("correlated", 5, 3000) },
    nominal = { "nominal", { persons = 6000, items = 25 } },
    slipping = { "4pl", { persons = 8000, items = 45, slopes = "1:2" } },
    rating_scale = { "rsm", { persons = 6000, items = 25 } },
    raters = { "pcm", { persons = 4000, items = 6, raters = 40 } },
    groups_200 = { "2pl", { persons = 40000, items = 30, groups = 200 } },
    groups_300_items = { "2pl", { persons = 5000, items = 300, groups = 2 } },
    schools = { "2pl", { persons = 8000, items = 45, clusters = 300 }, background },
    school_kinds = {
        "rasch",
        { persons = 3000, items = 24, classes = 2, dif = { 1, -1 }, clusters = 120, cluster_classes = 2 },
    },
    bifactor_25 = { "2pl", subtests("bifactor", 25, 2000, 4) },
    bifactor_40 = { "2pl", { structure = "bifactor", subtests = 40, items = 5, persons = 1000 } },
    two_tier = { "2pl", subtests("higher-order", "a/a1,a/a2,a/a3,b/b1,b/b2,b/b3", 2000) },
    correlated_3 = { "2pl", subtests("correlated", 3, 2000), result = saved("fit", explore) },
    correlated_booklets = { "2pl", subtests("correlated", 3, 6000, 40), booklets },
    correlated_tenfold = { "2pl", subtests("correlated", 5, 40000) },
    nominal_tenfold = { "nominal", { persons = 60000, items = 25 } },
    reversed = { "grsm", { persons = 6000, items = 25, categories = 5 }, reversed },
    raters_tenfold = { "pcm", { persons = 40000, items = 6, raters = 40 } },
    schools_tenfold = { "2pl", { persons = 80000, items = 45, clusters = 3000 }, background },
    classes_12 = { "rasch", { persons = 200, items = 20 } },
    groups_2 = {
        "rasch",
        { persons = 4000, items = 30, groups = 2 },
        result = saved("path", { group = "group" }),
    },
    path_500 = { "rasch", { persons = 5000, items = 500, classes = 2, dif = { 1, -1 } } },
    sampled = { "2pl", { persons = 1000, items = 20 }, result = saved("mcmc", { model = "2pl" }) },
    fitted = { "gpcm", { persons = 4000, items = 60 }, result = saved("fit", { model = "gpcm" }) },
    pool = { "3pl", { persons = 20, items = 500, slopes = "0.7:2" } },
    pool_tenfold = { "3pl", { persons = 5, items = 5000, slopes = "0.7:2" } },
    predicted = {
        "rasch",
        { persons = 3000, items = 24, classes = 2, dif = { 1, -1 }, class_effects = { 1, 0, -1 } },
    },
}

local function write(ending, text)
    local file <close> = assert(io.open(("%s/%s.%s"):format(folder, name, ending), "w"))
    file:write(text, "\n")
end

local design = designs[name]
if not design then
    return
end
local model, options, change = table.unpack(design)
options.seed = tonumber(seed)
math.randomseed(options.seed)
local path = ("%s/%s.csv"):format(folder, name)
local simulation = ogive.simulate(model, options)
simulation:write(("%s/%s.json"):format(folder, name), { table = "bank" })
simulation:write(path)
local properties, attributes = { "item,position,half" }, { "item,area,passage" }
for position, item in ipairs(simulation:columns("items").item) do
    properties[position + 1] = ("%s,%d,%d"):format(item, position, position % 2)
    attributes[position + 1] = ("%s,a%d,p%d"):format(item, position % 5, position % 97)
end
write("items", table.concat(properties, "\n"))
write("attributes", table.concat(attributes, "\n"))
write("blueprint", [[
type,column,per,min,max
count,,,30,30
count,,area,5,7
mean,b,,-0.3,0.3
enemies,,passage,,]])
write("module", "type,per,min,max\ncount,,10,10\ncount,area,2,2")
if change then
    local rows = {}
    for line in io.lines(path) do
        local cells = {}
        for cell in line:gmatch("[^,]+") do
            cells[#cells + 1] = cell
        end
        change(cells, #rows)
        rows[#rows + 1] = table.concat(cells, ",")
    end
    write("csv", table.concat(rows, "\n"))
end
if design.result then
    local results = { result = design.result(path) }
    ogive.save(("%s/%s.ogive"):format(folder, name), { results = results, replace = true })
end
