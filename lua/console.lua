-- What a console does with a line, and the names that it can complete.
local ogive, core, get_guide = ...

local MAX_FIELDS, MAX_NAMES, DEEPEST, MAX_SOURCES = 500, 20000, 2, 1000
local concat, find, pack, unpack = table.concat, string.find, table.pack, table.unpack
local globals, print = _G, _G.print

-- Each piece of code has a number, so that an error in a function from an earlier one can quote its line.
local sources, entered = {}, 0

local function compile(code)
    return load(code, "=console#" .. entered, "t")
end

-- Moves the place that begins a message to its end, with the code there, unless that is all of it.
local function locate(message)
    local number, line, rest = message:match("^console#(%d+):(%d+): (.*)")
    local code = sources[tonumber(number)]
    if not code then
        return message
    elseif tonumber(number) == entered and not find(code, "\n%s*%S") then
        return rest
    end
    local at = 0
    for text in code:gmatch("([^\n]*)\n?") do
        at = at + 1
        if at == tonumber(line) then
            local earlier = tonumber(number) < entered and " of earlier code" or ""
            return ("%s\n  at line %d%s: %s"):format(rest, at, earlier, text:gsub("^%s+", ""):sub(1, 200))
        end
    end
    return rest
end

-- Adds a suggestion to Lua's complaint about a call to a misspelt function or method.
local function suggest(message)
    local sort, name = message:match("attempt to call a nil value %((%a+) '([%w_]+)'%)$")
    local nearest = name and get_guide().nearest(name, sort == "method")
    return nearest and ("%s; did you mean %s?"):format(message, nearest) or message
end

local function reword(message)
    return locate(suggest(message))
end

-- A local would end with its line. One is outermost where the lines before it compile by themselves.
local function keep_locals(code)
    return (("\n" .. code):gsub("\n()local%s+([^\n]*)", function(at, rest)
        local declares = find(rest, "^function%s") or find(rest, "^[%w_,%s]+=")
        return declares and compile(code:sub(1, at - 2)) and "\n" .. rest
    end):sub(2))
end

local function enter(code)
    entered = entered + 1
    sources[entered], sources[entered - MAX_SOURCES] = code, nil
    -- The variable rules out a tail call, after which an error could not tell where it came from.
    local chunk, problem = compile("local _no_tail_call <close> = nil return " .. code)
    if not chunk then
        chunk, problem = compile(keep_locals(code))
    end
    if not chunk then
        error(problem, 0)
    end
    local before = ogive.last
    local values = pack(chunk())
    local last = ogive.last
    if values[1] == ogive.help or values[1] == ogive then
        ogive.help()
    elseif values.n == 1 and (type(values[1]) == "function" or values[1] == ogive.ui) then
        ogive.help(values[1])
    elseif values.n > 0 then
        print(unpack(values, 1, values.n))
    elseif last ~= before and getmetatable(last) == "ogive.result" then
        print((last.name and last.name .. ": " or "") .. last.title)
    end
end

local function names()
    local found = {}
    local function add_value(name, value, depth)
        found[#found + 1] = name
        if getmetatable(value) == "ogive.result" then
            found[#found + 1] = core.members(name, value)
        elseif type(value) == "userdata" then
            for _, member in ipairs(get_guide().members(value)) do
                found[#found + 1] = name .. member
            end
        elseif type(value) == "table" and value ~= globals and depth < DEEPEST then
            for i, key in ipairs(core.keys(value)) do
                if i <= MAX_FIELDS and #found < MAX_NAMES and find(key, "^[%w_]+$") then
                    add_value(name .. "." .. key, rawget(value, key), depth + 1)
                end
            end
        end
    end
    add_value("ogive", ogive, 0)
    for _, name in ipairs(core.keys(globals)) do
        add_value(name, rawget(globals, name), name == "ogive" and DEEPEST or 0)
    end
    return concat(found, "\n") .. '\nhelp"' .. concat(get_guide().topics(), '\nhelp"')
end

local function reference()
    io.stdout:write(core.load("manual")(core))
end

return { enter = enter, reword = reword, names = names, reference = reference }
