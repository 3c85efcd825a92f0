-- Sends one request again and again, and counts the answers that differ from the expected one.
local function read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

local threads = {}
wrong = 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  expected = read(args[1])
  if args[2] then
    wrk.method = "POST"
    wrk.body = read(args[2])
    wrk.headers["Content-Type"] = "application/json"
  end
  if not wrk.headers["X-Trace"] then
    fixed = wrk.format()
  end
end

function request()
  if fixed then
    return fixed
  end
  wrk.headers["X-Trace"] = tostring(wrk.headers["X-Trace"] + 1)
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
