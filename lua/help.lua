-- help(x), for whatever x is.
local ogive, core = ...

local FARTHEST_COLUMN, LUA_MANUAL = 30, "https://www.lua.org/manual/5.4/manual.html"
local reference, operations = core.load("reference")(core), core.operations()
local concat, getinfo, getlocal = table.concat, debug.getinfo, debug.getlocal
local libraries = { "_G", "string", "table", "math", "io", "os", "utf8", "coroutine", "debug" }
local classes = { ["ogive.result"] = "Result", ["ogive.job"] = "Job", ["ogive.test"] = "Test" }

-- A heading, then a name and its help for each entry that has some.
local function section(heading, entries)
    local width, lines = 0, {}
    for _, entry in ipairs(entries) do
        width = math.min(math.max(width, #entry.name + 4), FARTHEST_COLUMN)
    end
    for _, entry in ipairs(entries) do
        lines[#lines + 1] = entry.help ~= "" and core.fold("  " .. entry.name, entry.help, width) or nil
    end
    return #lines > 0 and "\n" .. heading .. ":\n" .. concat(lines) or ""
end

local function calls(heading, prefix)
    local entries = {}
    for i, entry in ipairs(reference.under(prefix)) do
        entries[i] = { name = entry.call, help = entry.help:match("^.-%.%f[%s%z]"):sub(1, -2) }
    end
    return section(heading, entries)
end

local function example(entry)
    return entry.example and "\nExample:\n  " .. entry.example:gsub("\n", "\n  ") .. "\n" or ""
end

local function of_function(entry)
    local arguments = section("Arguments", entry.members)
    return entry.call .. "\n\n" .. core.fold("", entry.help, 0) .. arguments .. example(entry)
end

local function of_class(class)
    local methods = class.name == "ui" and calls("Functions", "ogive.ui.")
        or calls("Methods", class.name .. ":")
    return core.fold("", class.help, 0) .. section("Fields", class.members) .. methods .. example(class)
end

local function name_of(result)
    for _, name in ipairs(core.keys(_G)) do
        if rawequal(rawget(_G, name), result) then
            return name
        end
    end
    return result.name or "result"
end

local function of_result(result)
    local tables, pictures = core.contents(result)
    local name, fields = name_of(result), core.keys(result.summary)
    local sample = name .. "." .. (fields[1] or "title")
    for _, method in ipairs(tables[1] and { "table", "columns" } or {}) do
        sample = ('%s\n%s:%s("%s")'):format(sample, name, method, tables[1].name)
    end
    return core.fold("", result.title, 0)
        .. (result.caution and core.fold("Caution:", result.caution, 10) or "")
        .. "\n" .. core.fold("Fields:", concat(fields, ", ") .. "; and summary, notes, caution, tables", 9)
        .. section("Tables", tables)
        .. section("Pictures", pictures)
        .. calls("Methods, besides every operation", "Result:")
        .. example({ example = sample })
end

local function overview()
    return "Operations, called as ogive.NAME(input, { option = value }) or input:NAME{ }:\n"
        .. core.describe()
        .. calls("Other functions", "ogive.")
        .. '\nTry help(ogive.fit), help(ogive.last), help("classes") or help("ui").\n'
end

-- An option may mean different things to different operations.
local function of_option(name)
    local meanings = {}
    for _, operation in ipairs(operations) do
        for _, option in ipairs(operation.options) do
            if option.name == name then
                local text = core.fold(" ", option.kind, 3) .. core.fold(" ", option.help, 3)
                meanings[#meanings + 1] = not meanings[text] and text or nil
                meanings[text] = (meanings[text] and meanings[text] .. ", " or "") .. operation.name
            end
        end
    end
    for i, text in ipairs(meanings) do
        meanings[i] = core.fold("", ("%s, an option of %s:"):format(name, meanings[text]), 0) .. text
    end
    return meanings[1] and concat(meanings, "\n")
end

local function of_word(word, call_only)
    local bare, texts = word:gsub("^ogive%.", ""), {}
    for _, operation in ipairs(operations) do
        texts[#texts + 1] = operation.name == bare and core.describe(bare) or nil
    end
    local class = reference.classes[bare] or reference.classes[bare:gsub("^%l", string.upper)]
    texts[#texts + 1] = class and of_class(class)
    for _, entry in ipairs(reference.functions) do
        local name = entry.name:lower():gsub("^ogive%.", "")
        if name == bare:lower() or not call_only and name:match("[%w_]+$") == bare then
            texts[#texts + 1] = of_function(entry)
        end
    end
    texts[#texts + 1] = not call_only and of_option(bare) or nil
    return texts[1] and concat(texts, "\n")
end

local function value_named(name)
    local owner, key = name:match("^(.*)[.:]([%w_]+)$")
    return (owner == "ogive" and ogive or owner == "ogive.ui" and ogive.ui or core.methods[owner])[key]
end

-- For Ogive's own functions; otherwise nil.
local function of_ours(subject)
    for _, operation in ipairs(operations) do
        if subject == ogive[operation.name] then
            return of_word(operation.name, true)
        end
    end
    for _, entry in ipairs(reference.functions) do
        if subject == value_named(entry.name) then
            return of_function(entry)
        end
    end
end

local function of_other_function(subject)
    for _, library in ipairs(libraries) do
        for name, value in next, package.loaded[library] do
            local source = value == subject and getinfo(subject, "S").source
            if source == "=[C]" or source == "=ogive" then
                name = library == "_G" and name or library .. "." .. name
                return ("%s is part of Lua 5.4:\n  %s#pdf-%s\n"):format(name, LUA_MANUAL, name)
            end
        end
    end
    local about, parameters = getinfo(subject, "Su"), {}
    for i = 1, about.nparams do
        parameters[i] = getlocal(subject, i)
    end
    parameters[#parameters + 1] = about.isvararg and "..." or nil
    return ("function(%s), from %s:%d\n"):format(concat(parameters, ", "), about.short_src, about.linedefined)
end

local function topics()
    local words = { "result", "job", "test", "ui" }
    for _, list in ipairs({ operations, reference.functions }) do
        for _, entry in ipairs(list) do
            words[#words + 1] = entry.name:match("[%w_]+$")
        end
    end
    return words
end

-- The function or method that `word` most likely misspells, as it would be called.
local function nearest_call(word, method)
    local names, calls_by_name = {}, {}
    for _, list in ipairs({ operations, reference.functions }) do
        for _, entry in ipairs(list) do
            local name, is_method = entry.name:match("[%w_]+$"), entry.name:find(":") ~= nil
            if not calls_by_name[name] and (not entry.call or is_method == method) then
                names[#names + 1] = name
                calls_by_name[name] = method and ":" .. name or entry.call and entry.name or "ogive." .. name
            end
        end
    end
    return calls_by_name[core.nearest(word, table.unpack(names))]
end

local function explain(subject)
    local class = classes[getmetatable(subject)] or subject == ogive.ui and "ui"
    if subject == nil or subject == ogive or subject == "ogive" then
        return overview()
    elseif class then
        return class == "Result" and of_result(subject) or of_class(reference.classes[class])
    elseif type(subject) == "function" then
        return of_ours(subject) or of_other_function(subject)
    elseif type(subject) ~= "string" then
        return ("This is a Lua %s; print shows what it holds.\n"):format(type(subject))
    end
    local nearest = core.nearest(subject, table.unpack(topics()))
    local advice = nearest and ('Did you mean "%s"?'):format(nearest) or "help() lists what there is."
    return of_word(subject) or ("There is no help on %s. %s\n"):format(core.quote(subject), advice)
end

-- What may follow the name of a job or a test, as in ".state" and ":wait".
local function members(value)
    local class, words = reference.classes[classes[getmetatable(value)]], {}
    for i, field in ipairs(class and class.members or {}) do
        words[i] = "." .. field.name
    end
    for _, method in ipairs(class and reference.under(class.name .. ":") or {}) do
        words[#words + 1] = ":" .. method.short
    end
    return words
end

return { explain = explain, nearest = nearest_call, members = members, topics = topics }
