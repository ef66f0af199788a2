-- What a console does with a line, and the names that it can complete.
local ogive, core = ...

local MOST_FIELDS = 500
local concat, find, pack, unpack = table.concat, string.find, table.pack, table.unpack
local globals, print = _G, _G.print

local function compile(code)
    return load(code, "=console", "t")
end

-- A local would end with its line. One is outermost where the lines before it compile by themselves.
local function keep_locals(code)
    return (("\n" .. code):gsub("\n()local%s+([^\n]*)", function(at, rest)
        local declares = find(rest, "^function%s") or find(rest, "^[%w_,%s]+=")
        return declares and compile(code:sub(1, at - 2)) and "\n" .. rest
    end):sub(2))
end

local function enter(code)
    local chunk, problem = compile("return " .. code)
    if not chunk then
        chunk, problem = compile(keep_locals(code))
    end
    if not chunk then
        error(problem, 0)
    end
    local before = ogive.last
    local values = pack(chunk())
    local last = ogive.last
    if values[1] == ogive.help then
        ogive.help()
    elseif values.n > 0 then
        print(unpack(values, 1, values.n))
    elseif last ~= before and getmetatable(last) == "ogive.result" then
        print((last.name and last.name .. ": " or "") .. last.title)
    end
end

local function names()
    local found = {}
    local function add(prefix, words)
        for i, word in ipairs(words) do
            found[#found + 1] = i <= MOST_FIELDS and find(word, "^[%w_]+$") and prefix .. word or nil
        end
    end
    local function add_value(name, value)
        if getmetatable(value) == "ogive.result" then
            found[#found + 1] = core.members(name, value)
        elseif type(value) == "table" and value ~= globals then
            add(name .. ".", core.keys(value))
        end
    end
    local all = core.keys(globals)
    add("", all)
    for _, name in ipairs(all) do
        add_value(name, rawget(globals, name))
    end
    add_value("ogive.last", ogive.last)
    return concat(found, "\n")
end

return { enter = enter, names = names }
