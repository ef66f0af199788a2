-- Finds the examples in a page.
local blocks = {}

---@class Block
---@field line integer
---@field kind string
---@field argument string What follows the kind in the mark
---@field code string

local ESCAPES = {
    ["-"] = "-", ["e"] = "\\", ["\\"] = "\\", ["&"] = "", [" "] = " ", ["~"] = " ", ["(aq"] = "'",
    ["(dq"] = '"', ["(ha"] = "^", ["(ti"] = "~", ["(ga"] = "`", ["(rs"] = "\\",
    ["fB"] = "", ["fI"] = "", ["fR"] = "", ["fP"] = "",
}

local function unescape(line)
    local parts, at = {}, 1
    for slash in line:gmatch("()\\") do
        if slash >= at then
            local rest = line:sub(slash + 1)
            local name = rest:match("^%(..") or rest:match("^f.") or rest:sub(1, 1)
            parts[#parts + 1] = line:sub(at, slash - 1) .. (ESCAPES[name] or "\\" .. name)
            at = slash + 1 + #name
        end
    end
    return table.concat(parts) .. line:sub(at)
end

-- `opening` gives the mark and the pattern of the last line; `hidden` finds a one-line block in a comment.
local ROFF = {
    opening = function(line, section)
        if line:find("^%.nf") then
            return section == "SYNOPSIS" and "synopsis" or "text", "^%.fi"
        end
        return line:match('^%.EX%s*\\?"?%s*(.*)'), "^%.EE"
    end,
    hidden = '^%.\\" (keys) (.*)',
    plain = unescape,
}
local MARKDOWN = {
    opening = function(line)
        return line:match("^```(.*)"), "^```"
    end,
    hidden = "^<!%-%- (keys) (.*) %-%->",
    plain = tostring,
}

---@param path string A manual page, or Markdown
---@return Block[]
function blocks.of_page(path)
    local syntax = path:find("%.md$") and MARKDOWN or ROFF
    local found, number, section = {}, 0, nil
    local open, closing
    for line in io.lines(path) do
        number, section = number + 1, line:match("^%.SH (.*)") or section
        if open and line:find(closing) then
            open = nil
        elseif open then
            open.code = open.code .. syntax.plain(line) .. "\n"
        elseif line:find(syntax.hidden) then
            local kind, code = line:match(syntax.hidden)
            found[#found + 1] = { line = number, kind = kind, argument = "", code = code }
        else
            local mark
            mark, closing = syntax.opening(line, section)
            if mark then
                local kind, argument = mark:match("^(%S*)%s*(.*)")
                open = { line = number, kind = kind, argument = argument, code = "" }
                found[#found + 1] = open
            end
        end
    end
    return found
end

---The example in each operation's help.
---@return Block[]
function blocks.of_operations()
    local found = {}
    local pipe <close> = assert(io.popen("ogive --complete help '' | cut -f 1"))
    for name in pipe:lines() do
        local help <close> = assert(io.popen("ogive help " .. name))
        local code = assert(help:read("a"):match("\nIn Lua:\n(.-)\n\n"), name .. " has no example")
        found[#found + 1] = { line = name, kind = "lua", argument = "", code = code }
    end
    return found
end

return blocks
