-- Lets `plot` take series in the shapes that people write them, and `plot` and `report` write their files.
local ogive = ...

local LISTS = { x_range = true, y_range = true, x_marks = true, y_marks = true }
local SAMPLES = 200

local function copy(from, to)
    for key, value in pairs(from) do
        to[key] = value
    end
    return to
end

local function is_numbers(value)
    return type(value) == "table" and type(value[1]) == "number"
end

-- { { x = ..., y = ..., label = "a" }, ... }
local function join_series(list, options)
    local joined, n = { x = {}, y = {}, series = {} }, 0
    for s, series in ipairs(list) do
        for i = 1, #(series.x or series.y) do
            n = n + 1
            joined.x[n], joined.y[n] = series.x and series.x[i] or i, series.y[i]
            joined.series[n] = tostring(series.label or series.name or "series " .. s)
        end
    end
    options.by = "series"
    return joined
end

local function sample(curve, options)
    local low, high = table.unpack(type(options.x_range) == "table" and options.x_range or { -4, 4 })
    local points = { x = {}, y = {} }
    for i = 0, SAMPLES do
        points.x[i + 1] = low + (high - low) * i / SAMPLES
        points.y[i + 1] = curve(points.x[i + 1])
    end
    return points
end

-- Moves the options out of a table that holds data too, and spreads y = { a = ..., b = ... } into columns.
local function separate(source, options)
    local data = {}
    for key, value in pairs(source) do
        local named = type(key) == "string"
        if named and (type(value) ~= "table" or LISTS[key]) then
            options[key] = value
        elseif key == "y" and type(select(2, next(value))) == "table" then
            for name, column in pairs(value) do
                data[type(name) == "string" and name or "y" .. name] = column
            end
        else
            data[key] = value
        end
    end
    return setmetatable(data, getmetatable(source))
end

local function as_table(source, options)
    if type(source) == "function" then
        return sample(source, options)
    elseif type(source) ~= "table" then
        return source
    end
    local data = separate(source, options)
    options.caution = options.caution or (getmetatable(source) or {}).caution
    if is_numbers(data) then
        return { y = data }
    end
    return type(data[1]) == "table" and type(data[1].y) == "table" and join_series(data, options) or data
end

local function run_and_write(operation, options, ...)
    local arguments, output, format = table.pack(...), options.output, options.format
    options.output, options.format = nil, nil
    arguments[arguments.n + 1] = options
    local result = operation(table.unpack(arguments, 1, arguments.n + 1))
    if output or format then
        result:write(output, { format = format })
    end
    return result
end

-- Runs an operation, with the shell's `output` and `format` among its options. Reached by a tail call, it can
-- blame the user's line for an error.
local function run(...)
    local done, result = pcall(run_and_write, ...)
    if not done then
        error(type(result) == "string" and result:gsub("^ogive:%d+: ", "") or result, 2)
    end
    return result
end

local plot, report = ogive.plot, ogive.report

function ogive.plot(source, options, more)
    if type(source) == "table" and is_numbers(options) then
        source, options = { x = source, y = options }, more
    end
    if options ~= nil and type(options) ~= "table" then
        error("plot takes its options by name in a table, such as { picture = \"curve\" }.", 2)
    end
    options = copy(options or {}, {})
    return run(plot, options, as_table(source, options))
end

function ogive.report(...)
    local arguments = table.pack(...)
    local last = arguments[arguments.n]
    if arguments.n < 2 or type(last) ~= "table" then
        return run(report, {}, ...)
    end
    return run(report, copy(last, {}), table.unpack(arguments, 1, arguments.n - 1))
end
