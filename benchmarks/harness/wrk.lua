-- Sends one request again and again, and counts the answers that differ from the expected one.
local function read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

local threads = {}
local sent = 0
wrong = 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  expected = read(args[1])
  keys = {}
  for key in read(args[2]):gmatch("%S+") do
    table.insert(keys, "Bearer " .. key)
  end
  if args[3] then
    wrk.method = "POST"
    wrk.body = read(args[3])
    wrk.headers["Content-Type"] = "application/json"
  end
end

function request()
  sent = sent + 1
  wrk.headers["X-Request-Id"] = tostring(sent)
  if #keys > 0 then
    wrk.headers["Authorization"] = keys[sent % #keys + 1]
  end
  return wrk.format()
end

function response(status, headers, body)
  if status ~= 200 or body ~= expected then
    wrong = wrong + 1
  end
end

function done(summary)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.timeout
  for _, thread in ipairs(threads) do
    failed = failed + thread:get("wrong")
  end
  print(summary.requests, failed)
end
