-- Cycles through ready-made requests (a file, each ended by NUL) for some seconds, waits for the replies that
-- are still due, and prints the tally. wrk's own clock counts whole seconds and drops those replies.
local ffi = require("ffi")
ffi.cdef([[
  typedef struct { long seconds; int micros; int padding; } bench_time;
  int gettimeofday(bench_time *time, void *zone);
]])

local time = ffi.new("bench_time")
local function now()
  ffi.C.gettimeofday(time, nil)
  return tonumber(time.seconds) + time.micros / 1e6
end

local ring, seconds, start = {}, 0, nil
-- wrk asks for one request that it only parses.
local sent, replies, errors = -1, 0, 0
local draining = false

function init(args)
  local all, from = assert(io.open(args[1], "rb")):read("*a"), 1
  while from <= #all do
    local stop = all:find("\0", from, true)
    ring[#ring + 1] = all:sub(from, stop - 1)
    from = stop + 1
  end
  seconds = tonumber(args[2])
end

function request()
  if draining then return "" end
  if sent == 0 then start = now() end
  sent = sent + 1
  return ring[sent % #ring + 1]
end

function response(status, _, body)
  replies = replies + 1
  local failed = status ~= 200 or not body:find('"result":', 1, true)
  if failed or (#body < 4096 and body:find('"isError":true', 1, true)) then errors = errors + 1 end
  local elapsed = now() - start
  draining = elapsed >= seconds
  if draining and replies == sent then
    print(string.format('{"replies":%d,"errors":%d,"seconds":%f}', replies, errors, elapsed))
    os.exit(0)
  end
end
