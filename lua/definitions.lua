---@meta ogive
-- Ogive's Lua interface, for the Lua language server. `ogive --lua-definitions` adds the operations.
-- luacheck: globals ogive help, no unused

---@alias ogive.Cell number|string|boolean
---@alias ogive.Source string|ogive.Result|table # a file, a bundled dataset, a result, or rows or columns
---@alias ogive.List string|number|table # "a,b", { "a", "b" } or { name = "pattern" }

---What an operation returns. Each field of its summary is a field here too, such as `loglik`.
---@class ogive.Result
---@field kind string
---@field title string
---@field name? string What the workbench calls it.
---@field caution? string Why its numbers cannot be trusted.
---@field notes string[]
---@field summary table<string, ogive.Cell>
---@field tables string[] The names of its tables.
---@field [string] any
local Result = {}

---A table as an array of records. A missing value is nil.
---@param name string
---@return table<string, ogive.Cell>[]
function Result:table(name) end

---A table as a record of arrays. A missing value leaves a hole.
---@param name string
---@return table<string, ogive.Cell[]>
function Result:columns(name) end

---Writes the result as the shell would. The format follows the ending of the path unless it is given.
---@param path? string Standard output if absent.
---@param options? { table?: string, format?: "text"|"csv"|"json" }
function Result:write(path, options) end

---@class ogive
---@field last? ogive.Result The latest result, which after ^C holds the work done until then.
ogive = {}

---Explains an operation or a result, or with nothing lists the operations.
---@param subject? function|string|ogive.Result
function ogive.help(subject) end

help = ogive.help

---A value as text: a result as its summary, an array of records in columns, any other table as Lua.
---@param value any
---@return string
function ogive.show(value) end

---An adaptive test in progress, from `ogive.cat_start`. Several traits have `theta_NAME` and `se_NAME`.
---@class ogive.Test
---@field item? string The item to be asked.
---@field length integer
---@field theta? number
---@field se? number
---@field done boolean
---@field stop? "se"|"classified"|"length"|"pool exhausted"
---@field answer fun(self: ogive.Test, score: integer|boolean, item?: string): ogive.Test
---@field simulate fun(self: ogive.Test): ogive.Test The hidden examinee answers.
---@field ask fun(self: ogive.Test, item: string): ogive.Test Overrules the rule for one step.
---@field set fun(self: ogive.Test, options: table): ogive.Test Changes settings and keeps the answers.
---@field undo fun(self: ogive.Test, steps?: integer): boolean
---@field redo fun(self: ogive.Test, steps?: integer): boolean
---@field candidates fun(self: ogive.Test): table[] The 50 best items, and why each won or lost.
---@field what_if fun(self: ogive.Test, item?: string): table[] What each score would do.
---@field steps fun(self: ogive.Test): table[]
---@field truth fun(self: ogive.Test): number, ... The hidden examinee's traits.
---@field transcript fun(self: ogive.Test): string Lua that replays the test.
---@field [string] any
