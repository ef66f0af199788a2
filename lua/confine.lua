-- In the workbench the terminal belongs to the panes, so Lua may neither use it nor end the program.
-- This guards against accidents. It is not a sandbox: a script can still do whatever its user can.
-- luacheck: globals os io debug
local core = ...

local function refuse(reason)
    return function()
        error(reason, 0)
    end
end

local no_input = refuse("The console has no standard input. Open a file, or run the script with ogive run.")
os.exit = refuse("os.exit ends the script but not the workbench. To quit, press Esc and then q.")
debug.debug = no_input

local nothing = io.open("/dev/null")
io.stdin = io.input(nothing)

local read = io.read
function io.read(...)
    return (io.input() == nothing and no_input or read)(...)
end

local function needing_path(open)
    return function(path, ...)
        return (path and open or no_input)(path, ...)
    end
end
_G.dofile, _G.loadfile = needing_path(dofile), needing_path(loadfile)

local popen = io.popen
function io.popen(command, mode)
    return popen(("exec %s/dev/null 2>/dev/null\n%s"):format(mode == "w" and ">" or "<", command), mode)
end

function os.execute(command)
    if not command then
        return true
    end
    local pipe = assert(popen("exec </dev/null 2>&1\n" .. command))
    for line in pipe:lines("L") do
        io.stdout:write(line)
    end
    return pipe:close()
end

function _G.warn(first, ...)
    if first:sub(1, 1) ~= "@" then
        io.stderr:write("warning: ", table.concat({ first, ... }), "\n")
    end
end

setmetatable(_G, {
    __index = function(_, name)
        return type(name) == "string" and core.entry(name) or nil
    end,
})
