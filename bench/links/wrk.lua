-- Cycles through ready-made requests for some seconds, waits for the replies that are still due, and prints the
-- tally. (wrk's own clock counts whole seconds and drops those replies.)
-- Arguments: a file of requests, each ended by NUL; seconds; connections; a large reply's least size, or 0.
local ffi = require("ffi")
ffi.cdef([[
  typedef struct { long seconds; int micros; int padding; } bench_time;
  int gettimeofday(bench_time *time, void *zone);
  int getpid(void);
  int kill(int pid, int signal);
]])
local SIGINT = 2

local time = ffi.new("bench_time")
local function now()
  ffi.C.gettimeofday(time, nil)
  return tonumber(time.seconds) + time.micros / 1e6
end

local ring, seconds, connections, start = {}, 0, 0, nil
-- wrk first asks for one request that it only parses.
local asked, sent = -1, 0
-- Global, for `done` to read.
replies, errors, elapsed, large = 0, 0, 0, 0

function init(args)
  local all, from = assert(io.open(args[1], "rb")):read("*a"), 1
  while from <= #all do
    local stop = all:find("\0", from, true)
    ring[#ring + 1] = all:sub(from, stop - 1)
    from = stop + 1
  end
  seconds, connections, large = tonumber(args[2]), tonumber(args[3]), tonumber(args[4])
  -- Copying large bodies into Lua would make wrk the bottleneck. An error among them shows as missing bytes.
  if large > 0 then response = nil end
end

-- A connection asks once when it opens, and again after each reply.
function request()
  asked = asked + 1
  if asked == 0 then return ring[1] end
  start = start or now()
  elapsed = now() - start
  if elapsed < seconds or asked <= connections then
    sent = sent + 1
    return ring[sent % #ring + 1]
  end
  if asked - connections == sent then
    replies = sent
    wrk.thread:stop()
    ffi.C.kill(ffi.C.getpid(), SIGINT) -- Wakes wrk's main thread, which then calls `done`.
  end
  return ""
end

function response(status, _, body)
  if status ~= 200 or not body:find('"result":', 1, true) or body:find('"isError":true', -4096, true) then
    errors = errors + 1
  end
end

local worker
function setup(thread) worker = thread end

function done(summary)
  local count, size, failed = worker:get("replies"), worker:get("large"), summary.errors
  if count == 0 then return end
  local wrong = size > 0 and math.max(failed.status, count - math.floor(summary.bytes / size)) or worker:get("errors")
  wrong = wrong + failed.connect + failed.read + failed.write
  print(string.format('{"replies":%d,"errors":%d,"seconds":%f}', summary.requests, wrong, worker:get("elapsed")))
end
