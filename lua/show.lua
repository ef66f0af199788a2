-- Any value as readable text.
local core = ...

local WIDTH, DEEPEST, MAX_FIELDS, MAX_ROWS = 76, 6, 200, 200
local concat = table.concat

local function metafield(value, name)
    local metatable = getmetatable(value)
    return type(metatable) == "table" and metatable[name]
end

local function is_plain_table(value)
    return type(value) == "table" and not metafield(value, "__tostring")
end

-- Positions in order, then names, then whatever else.
local function ordered_keys(t)
    local keys, length = {}, 0
    while rawget(t, length + 1) ~= nil do
        length = length + 1
        keys[length] = length
    end
    local others = {}
    for key in next, t do
        if type(key) ~= "string" and keys[key] == nil then
            others[#others + 1] = key
        end
    end
    table.sort(others, function(a, b)
        if type(a) == "number" and type(b) == "number" then
            return a < b
        end
        return type(a) < type(b)
    end)
    table.move(others, 1, #others, length + 1, keys)
    local names = core.keys(t)
    return table.move(names, 1, #names, #keys + 1, keys), length
end

local function fold(parts, indent, fill)
    local line = "{ " .. concat(parts, ", ") .. " }"
    if #indent + #line <= WIDTH and not line:find("\n") then
        return line
    end
    local lines = {}
    for _, part in ipairs(parts) do
        local last = lines[#lines]
        if fill and last and #last + #part + 2 <= WIDTH and not part:find("\n") then
            lines[#lines] = last .. " " .. part .. ","
        else
            lines[#lines + 1] = indent .. "  " .. part .. ","
        end
    end
    return "{\n" .. concat(lines, "\n") .. "\n" .. indent .. "}"
end

local function spell(value, indent, open)
    if type(value) == "string" then
        return core.quote(value)
    elseif getmetatable(value) == "ogive.result" then
        return "<" .. core.safe(value.title) .. ">"
    elseif not is_plain_table(value) then
        return tostring(value)
    elseif next(value) == nil then
        return "{}"
    elseif open[value] or #indent >= 2 * DEEPEST then
        return "{ ... }"
    end
    open[value] = true
    local keys, length = ordered_keys(value)
    local parts, inner = {}, indent .. "  "
    for i = 1, math.min(#keys, MAX_FIELDS) do
        local key = keys[i]
        local label = i <= length and ""
            or type(key) == "string" and core.is_name(key) and key .. " = "
            or "[" .. spell(key, inner, open) .. "] = "
        parts[i] = label .. spell(rawget(value, key), inner, open)
    end
    parts[#parts + 1] = #keys > MAX_FIELDS and "... and " .. #keys - MAX_FIELDS .. " more" or nil
    open[value] = nil
    return fold(parts, indent, length == #keys)
end

local function looks_like_rows(t)
    local first = rawget(t, 1)
    return metafield(t, "columns") or is_plain_table(first) and type(next(first)) == "string"
end

---A value as text: a result as its summary, an array of records in columns, any other table as Lua.
---@param value any
---@return string
return function(value)
    if getmetatable(value) == "ogive.result" then
        return tostring(value)
    elseif is_plain_table(value) and looks_like_rows(value) then
        local flat, text = pcall(core.rows, value, MAX_ROWS)
        if flat then
            return text
        end
    end
    return spell(value, "", {})
end
