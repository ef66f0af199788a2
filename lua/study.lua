-- Runs a study's file and checks what it returns. Gives src/study each part as rows, and the function that
-- runs one replication. See ogive-study(7).
local engine, options, text = ...

-- The study shares these globals, and may well name a variable `type` or `table`.
local error, ipairs, pairs, tonumber, tostring, type = error, ipairs, pairs, tonumber, tostring, type
local math, table = math, table

local MAX_CONDITIONS, MAX_REPLICATIONS, QUICK_REPLICATIONS = 10000, 1e8, 5
local TOO_MANY = "a study may have at most %d conditions."

local FIELDS = {
    study = { title = "string", notes = "table", seed = "number", conditions = "table", quick = "table",
              replications = "number", prepare = "function", replicate = "function", tables = "table",
              figures = "table", paper_n = "number" },
    table = { name = "string", title = "string", by = "string table", over = "string table", where = "table",
              columns = "string table", unit = "string", paper = "string table", paper_n = "number",
              on_request = "boolean" },
    figure = { name = "string", title = "string", table = "string", x = "string", y = "string table",
               where = "table", panel = "string table" },
}
-- The options of ogive.plot that a figure passes on.
local LOOKS = { "kind", "x_label", "y_label", "x_range", "y_range", "x_marks", "y_marks", "log", "free",
                "columns", "width", "height" }
for _, name in ipairs(LOOKS) do FIELDS.figure[name] = "string number boolean table" end

local function need(sound, message, ...)
    return sound or error(options.file .. ": " .. message:format(...), 0)
end

local function names_in(record)
    local names = {}
    for name in pairs(record) do names[#names + 1] = tostring(name) end
    table.sort(names)
    return names
end

local function copy(record, into)
    into = into or {}
    for name, value in pairs(record) do into[name] = value end
    return into
end

local function as_list(value)
    return type(value) == "table" and value or { value }
end

local function set_of(list)
    local set = {}
    for _, value in ipairs(list) do set[value] = true end
    return set
end

local function filter(list, test)
    local kept = {}
    for _, each in ipairs(list) do kept[#kept + 1] = test(each) and each or nil end
    return kept
end

local function listing(record)
    return table.concat(names_in(record), ", ")
end

local function check_fields(record, kind, what)
    need(type(record) == "table", "%s must be a table, not a %s value.", what, type(record))
    for name, value in pairs(record) do
        local types = need(FIELDS[kind][name], "%s cannot have the field %s. It takes: %s.", what, name,
                           listing(FIELDS[kind]))
        need(types:find(type(value)), "in %s, %s must be a %s.", what, name, (types:gsub(" ", " or ")))
    end
end

local function whole(value, name, least, most)
    return need(math.type(value) and value >= least and value <= most and math.tointeger(value),
                "%s must be a whole number from %d to %d.", name, least, most)
end

local function words(value, name, what)
    local list = as_list(value)
    for _, word in pairs(list) do need(type(word) == "string", "in %s, %s takes strings.", what, name) end
    return list
end

-- Reading the file

-- Kept replications depend on the files that the study reads as well as on its own.
local function watch_reading()
    for module, names in pairs({ [_G] = "dofile loadfile", [io] = "open lines", [ogive] = "open" }) do
        for name in names:gmatch("%a+") do
            local read, has_mode = module[name], module == io and name == "open"
            module[name] = function(path, ...)
                if not has_mode or (... or "r"):find("^rb?$") then engine.reads(path) end
                return read(path, ...)
            end
        end
    end
    table.insert(package.searchers, 2, function(name)
        engine.reads((package.searchpath(name, package.path)))
    end)
end

local function run_file()
    watch_reading()
    rawset(os, "exit", function() error("A study cannot end the program. Use error or r.fail.", 2) end)
    rawset(ogive, "study", function() error("A study cannot run another study.", 2) end)

    local source = text:gsub("^\239\187\191", ""):gsub("^#", "--")
    local chunk, complaint = load(source, "@" .. options.file, "t")
    engine.begin(0)
    math.randomseed(0)
    local study = (chunk or error(complaint, 0))(options.quick)
    need(type(study) == "table", "a study's file ends with return { ... }. See man ogive-study.")
    check_fields(study, "study", "the study")
    check_fields(study.quick or {}, "study", "quick")
    return copy(options.quick and study.quick or {}, copy(study))
end

local study = run_file()
local opening_caution = engine.begin(0)
local seed = options.seed or whole(study.seed or 1, "seed", 0, 2 ^ 53 - 1)

-- Conditions

local function spell(level)
    return type(level) == "number" and ("%.14g"):format(level) or tostring(level)
end

local function label_of(factors)
    local parts = names_in(factors)
    for i, name in ipairs(parts) do parts[i] = (name .. "=" .. spell(factors[name])):gsub(",", "\\,") end
    return table.concat(parts, ",")
end

local function replications_of(entry)
    if entry.replications == 1 then return 1 end
    local count = whole(entry.replications or study.replications or 100, "replications", 1, MAX_REPLICATIONS)
    if options.quick and not study.quick then count = math.min(count, QUICK_REPLICATIONS) end
    return options.replications or count
end

local function cross(entry)
    need(type(entry) == "table" and entry[1] == nil, "a condition names its factors: { n = { 50, 100 } }.")
    local crossed, factors = { {} }, copy(entry)
    factors.replications, factors.replicate = nil, nil
    for _, name in ipairs(names_in(factors)) do
        local levels, wider = as_list(factors[name]), {}
        need(#levels > 0, "the factor %s needs a list of levels.", name)
        need(#crossed * #levels <= MAX_CONDITIONS, TOO_MANY, MAX_CONDITIONS)
        for _, partial in ipairs(crossed) do
            for _, level in ipairs(levels) do
                need(("number string boolean"):find(type(level)) and level == level,
                     "levels of %s are numbers, strings or booleans. Look other things up by name.", name)
                wider[#wider + 1] = copy(partial, { [name] = level })
            end
        end
        crossed = wider
    end
    return crossed
end

local conditions, levels = {}, {}
local function list_conditions(entries)
    local seen = {}
    for _, entry in ipairs(entries[1] and entries or { entries }) do
        for _, factors in ipairs(cross(entry)) do
            local label, replicate = label_of(factors), entry.replicate or study.replicate
            need(not seen[label], "the condition %s is listed twice.", label)
            need(type(replicate) == "function", "the study needs a function replicate(c, r).")
            need(#conditions < MAX_CONDITIONS, TOO_MANY, MAX_CONDITIONS)
            seen[label] = true
            table.insert(conditions, { label = label, factors = factors, replicate = replicate,
                                       replications = replications_of(entry) })
            for name, level in pairs(factors) do
                levels[name] = copy({ [spell(level)] = true }, levels[name])
            end
        end
    end
end
list_conditions(study.conditions or {})

-- Tables and figures

local function read_column(written, what)
    local name, rest = written:match("^%s*([%w_]+)%s*=(.*)$")
    local spread = (rest or written):match("^%s*sd%s+of%s(.*)$")
    local statistic, given = (spread or rest or written):match("^%s*([%w_]+)%s*(.-)%s*$")
    need(statistic and (given == "" or given:find("^%b()$")),
         "in %s, write the column \"%s\" like \"rmse\" or \"power = rate(flagged)\".", what, written)
    local defaults = need(engine.statistics[statistic], "in %s, there is no statistic %s. There are: %s.",
                          what, statistic, listing(engine.statistics))
    local operands, count = copy(defaults), 0
    for operand in given:gmatch("[^(),%s]+") do
        count = count + 1
        operands[count] = operand
    end
    need(count <= #defaults, "in %s, %s takes only (%s).", what, statistic, table.concat(defaults, ", "))
    name = name or (spread and "sd_" or "") .. statistic .. (count > 0 and "_" .. operands[1] or "")
    return { name = name, statistic = statistic, operands = operands, spread = spread ~= nil }
end

local function cells_of(line)
    local cells, at = {}, 1
    while line:find("%S", at) do
        local cell, after = line:match('^%s*"(.-)"()', at)
        if not cell then cell, after = line:match("(%S+)()", at) end
        cells[#cells + 1], at = cell, after
    end
    return cells
end

local function records_in(written, what)
    local records, names = {}, nil
    for line in written:gmatch("[^\n]*%S[^\n]*") do
        local cells, record = cells_of(line), {}
        need(not names or #cells == #names, "in %s, a line of paper is unlike the first: %s", what, line)
        for i, name in ipairs(names or {}) do record[name] = cells[i] ~= "-" and cells[i] or nil end
        records[#records + 1] = names and record
        names = names or cells
    end
    return records
end

-- Also notes in each column how many decimals the paper gives.
local function read_paper(paper, by, columns, what)
    local records = {}
    for i, record in ipairs(type(paper) == "string" and records_in(paper, what) or paper) do
        records[i] = copy(need(type(record) == "table" and record, "in %s, paper lists records.", what))
        for name, cell in pairs(record) do
            local column = not by[name] and
                need(columns[name], "in %s, paper has %s, which is not in by or columns.", what, name)
            if column then
                local figure = spell(cell):gsub("−", "-")
                records[i][name] = need(tonumber(figure), "in %s, paper has %s for a number.", what, figure)
                column.decimals = math.max(column.decimals or 0, #(figure:match("%.(%d*)") or ""))
            end
        end
    end
    return records[1] and records
end

local taken = { table = set_of({ "conditions", "problems", "replications" }), figure = {} }
local function read_exhibit(given, kind, number)
    check_fields(given, kind, kind .. " " .. number)
    local name = given.name or kind .. number
    need(name:find("^[%w_.-]+$"), "the name of a %s is one word, unlike \"%s\".", kind, name)
    need(not taken[kind][name], "there is a %s named %s already.", kind, name)
    local exhibit = { about = { name = name, title = given.title or name }, where = given.where or {} }
    need(exhibit.where[1] == nil, "in %s %s, where names its fields, as in { n = 100 }.", kind, name)
    taken[kind][name] = exhibit
    return exhibit, exhibit.about, kind .. " " .. name
end

local function read_table(given, number)
    local exhibit, about, what = read_exhibit(given, "table", number)
    about.by, about.over = words(given.by or names_in(levels), "by", what), words(given.over, "over", what)
    about.on_request, about.paper_n = given.on_request, given.paper_n or study.paper_n
    about.by_observation = given.unit == "observation"
    need(about.by_observation or (given.unit or "replication") == "replication",
         "in %s, unit is \"replication\" or \"observation\".", what)
    exhibit.columns, exhibit.named, exhibit.by = {}, {}, set_of(about.by)
    for i, written in ipairs(words(given.columns, "columns", what)) do
        local column = read_column(written, what)
        need(not (exhibit.named[column.name] or exhibit.by[column.name]),
             "%s has two columns named %s. Name one: \"other = %s\".", what, column.name, column.statistic)
        need(not column.spread or about.over[1], "in %s, sd of needs over.", what)
        exhibit.columns[i], exhibit.named[column.name] = column, column
    end
    need(exhibit.columns[1], "%s needs columns, such as { \"bias\", \"rmse\" }.", what)
    exhibit.paper = read_paper(given.paper or {}, exhibit.by, exhibit.named, what)
    return exhibit
end

local function read_figure(given, number)
    local exhibit, about, what = read_exhibit(given, "figure", number)
    local drawn = taken.table[given.table]
    need(type(drawn) == "table", "%s needs table, the name of one of the study's tables.", what)
    about.table, about.x, about.y = given.table, given.x, words(given.y, "y", what)
    about.panel = words(given.panel, "panel", what)
    for i = 1, math.max(#about.y, 1) do
        need(drawn.named[about.y[i]], "in %s, y is one or more of: %s.", what, listing(drawn.named))
    end
    local placed = copy({ [about.x or ""] = true }, set_of(about.panel))
    for name, allowed in pairs(exhibit.where) do placed[name] = placed[name] or #as_list(allowed) == 1 end
    for name in pairs(placed) do
        need(drawn.by[name], "%s needs x; it, panel and where name any of: %s.", what, listing(drawn.by))
    end
    about.series = filter(drawn.about.by, function(name) return not placed[name] end)
    exhibit.look = { title = about.title, x_label = about.x, y_label = #about.y == 1 and about.y[1] or "" }
    for _, name in ipairs(LOOKS) do exhibit.look[name] = given[name] or exhibit.look[name] end
    return exhibit
end

local function read_all(list, read, name)
    local all = {}
    need(#list == #names_in(list), "%s is a list, as in { { name = ... }, { name = ... } }.", name)
    for i, given in ipairs(list) do all[i] = read(given, i) end
    return all
end

local tables = read_all(study.tables or {}, read_table, "tables")
local figures = read_all(study.figures or {}, read_figure, "figures")

-- The option `only`

local function keeps(where, factors)
    for name, allowed in pairs(where) do
        local found = not levels[name]
        for _, level in ipairs(as_list(allowed)) do found = found or spell(level) == spell(factors[name]) end
        if not found then return false end
    end
    return true
end

local function narrow(only)
    local where, named = {}, {}
    for _, word in ipairs(only) do
        local name, level = word:match("^(.-)=(.*)$")
        if name then
            need(levels[name], "there is no factor %s. There are: %s.", name, listing(levels))
            level = levels[name][level] and level or spell(tonumber(level) or level)
            need(levels[name][level], "%s has no level %s. It has: %s.", name, level, listing(levels[name]))
            where[name] = where[name] or {}
            table.insert(where[name], level)
        else
            named[word] = need(type(taken.table[word]) == "table",
                               "only takes FACTOR=LEVEL or a table's name, unlike \"%s\". Factors: %s.",
                               word, listing(levels))
        end
    end
    local by_table = #names_in(named) > 0
    tables = filter(tables, function(exhibit) return not by_table or named[exhibit.about.name] end)
    figures = filter(figures, function(exhibit) return not by_table or named[exhibit.about.table] end)
    conditions = filter(conditions, function(condition)
        local function shows(exhibit) return keeps(exhibit.where, condition.factors) end
        return keeps(where, condition.factors) and (not by_table or filter(tables, shows)[1])
    end)
    need(conditions[1], "no condition has all of %s.", table.concat(only, ", "))
end
narrow(options)

-- A replication

local function uniform(low, high)
    low = low or 0
    return low + ((high or 1) - low) * math.random()
end

local function normal(mean, sd)
    local radius = math.sqrt(-2 * math.log(1 - math.random()))
    return (mean or 0) + (sd or 1) * radius * math.cos(2 * math.pi * math.random())
end

local function seed_for(...)
    local parts = table.pack(seed, ...)
    for i = 1, parts.n do
        if ("table function userdata"):find(type(parts[i])) then
            error("r.seed_for takes numbers, strings and booleans, and is written with a dot.", 2)
        end
        parts[i] = math.type(parts[i]) == "integer" and parts[i] or spell(parts[i])
    end
    return engine.seed(table.concat(parts, "\0"))
end

local function begin(number, own_seed)
    engine.begin(own_seed)
    math.randomseed(own_seed)
    return { number = number, seed = own_seed, quick = options.quick, add = engine.add, fail = engine.fail,
             caution = engine.caution, uniform = uniform, normal = normal, seed_for = seed_for }
end

local function run(index, label, number, own_seed)
    local condition = conditions[index]
    need(condition and condition.label == label, "the conditions differ each time that the file is run.")
    if study.prepare and not condition.ready then
        condition.prepared = study.prepare(copy(condition.factors), begin(nil, seed_for()))
        condition.ready, condition.caution = true, engine.begin(0)
    end
    local r = begin(number, own_seed)
    if opening_caution or condition.caution then r.caution(opening_caution or condition.caution) end
    local rows = condition.replicate(copy(condition.factors), r, condition.prepared)
    if rows ~= nil then engine.add(rows) end
end

local description = { tables = tables, figures = figures, factors = {}, counts = {}, run = run }
description.about = { title = study.title or options.file, notes = words(study.notes, "notes", "the study"),
                      seed = seed, factors = names_in(levels), most = 0 }
for i, condition in ipairs(conditions) do
    description.factors[i] = condition.factors
    description.counts[i] = { label = condition.label, replications = condition.replications }
    description.about.most = math.max(description.about.most, condition.replications)
end
return description
