-- A workbench in tmux, and the shell commands that it takes to run examples.
local terminal = {}

local GLANCES, GLANCE = 1200, 0.1

---@param word string
---@return string
function terminal.quote(word)
    return "'" .. word:gsub("'", [['\'']]) .. "'"
end

---@param command string
---@return string printed, integer status
function terminal.shell(command)
    local pipe = assert(io.popen("exec 2>&1\n" .. command))
    local printed = pipe:read("a")
    return printed, select(3, pipe:close())
end

local socket

local function tmux(arguments)
    return terminal.shell(("tmux -u -f /dev/null -S %s %s"):format(terminal.quote(socket), arguments))
end

---@return boolean
function terminal.is_open()
    return socket ~= nil
end

---Waits until `ready` holds for the screen.
---@param ready fun(screen: string): any
---@param what string For the error
function terminal.await(ready, what)
    local screen
    for _ = 1, GLANCES do
        screen = tmux("capture-pane -p")
        if ready(screen) then
            return
        elseif screen:find("Ogive has ended", 1, true) then
            break
        end
        os.execute("sleep " .. GLANCE)
    end
    error(("the screen never showed %s:\n%s"):format(what, screen), 0)
end

function terminal.close()
    if socket then
        tmux("kill-server")
    end
    socket = nil
end

---Each workbench has a state folder of its own, so that none offers to recover the one before.
---@param command string
---@param folder string
function terminal.open(command, folder)
    terminal.close()
    socket = terminal.shell("mktemp -u " .. terminal.quote(folder .. "/tmux.XXXXXX")):gsub("\n", "")
    local script = ("export XDG_STATE_HOME=%s.state\n%s\necho Ogive has ended; sleep 60")
        :format(socket, command)
    tmux("new-session -d -x 100 -y 30 sh -c " .. terminal.quote(script))
    terminal.await(function(screen)
        return screen:find("1 Data")
    end, "the workbench")
end

---@param keys string As tmux send-keys takes them
function terminal.press(keys)
    assert(socket, "no workbench is open")
    tmux("send-keys " .. keys)
end

return terminal
