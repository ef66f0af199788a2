-- Runs first in every Lua state: sets up `ogive`, `print` and `help`, and returns the console's functions.
local ogive, core = ...

local show = core.load("show")(core)
local stdout, exit = io.stdout, os.exit

---Prints its values. Tables are written out, and text cannot act on a terminal.
---@param ... any
function _G.print(...)
    local words, parts = table.pack(...), {}
    for i = 1, words.n do
        local text = type(words[i]) == "string" and words[i] or show(words[i])
        local tall = type(words[i]) ~= "string" and text:find("\n")
        parts[i] = i == words.n and text or text .. (tall and "\n" or "\t")
    end
    local line = table.concat(parts)
    stdout:write(core.on_terminal and line:gsub("[^\t\n]+", core.safe) or line, "\n")
end

-- Loaded on first use, since most scripts never ask.
local guide
local function get_guide()
    guide = guide or core.load("help")(ogive, core)
    return guide
end

---Explains a function, a result, a job, a test or an option. With nothing, it lists the functions.
---@param subject? any
function ogive.help(subject)
    stdout:write(get_guide().explain(subject))
end

core.load("plotting")(ogive)
ogive.ui = core.load("ui")(core)
ogive.show = show
_G.ogive, _G.help, package.loaded.ogive = ogive, ogive.help, ogive

-- luacheck: globals os.exit os.setlocale
os.setlocale = nil -- another locale would make 1.5 read as 1, on every thread
function os.exit(...)
    core.report_notes()
    exit(...)
end

if core.in_workbench then
    core.load("confine")(core)
end

return core.load("console")(ogive, core, get_guide)
