-- Upkeep, which every recognition worker runs about once a second.
local sweep_ms, queue_size = tonumber(ARGV[1]), tonumber(ARGV[2])
local BATCH = 200 -- Of tracks or marks in one step, which keeps the step short.
local WEEK_MS = 7 * 24 * 3600 * 1000 -- How long marks and set-aside messages are kept.
local MAX_MARKS = 500000 -- About 70 MB.
local WALKS_MS = 600 * 1000 -- How long silhouettes wait for a delivery worker.
local LONG_GAP_MS = math.max(sweep_ms / 2, 5000)

ignore_memory_limit()

-- Everything that was queued before this time has been settled.
local head = call('XRANGE', cycles, '-', '+', 'COUNT', 1)[1]
local settled_until = head and id_ms(head[1]) or now

-- After a long gap in upkeep, Redis itself may have been away. Ingest workers then get a whole
-- period to come back before their silence counts.
local times = call('HMGET', counts, 'tidied_at', 'steady_since')
local steady_since = tonumber(times[2] or '') or now
if now - (tonumber(times[1] or '') or 0) > LONG_GAP_MS then steady_since = now end
call('HSET', counts, 'tidied_at', whole(now), 'steady_since', whole(steady_since))

-- The sweep: queue a silent track's latest message again as its last, so that it leaves by the
-- usual step, under the current model. Never while a message of the track may still be queued.
local room = math.min(BATCH, queue_size - call('XLEN', cycles))
if now - steady_since >= sweep_ms and room > 0 then
  local before = '(' .. whole(math.min(now - sweep_ms, settled_until))
  for _, key in ipairs(call('ZRANGEBYSCORE', open, '-inf', before, 'LIMIT', 0, room)) do
    local kept = call('HGET', latest, key)
    local origin, track = string.match(key, '^([^/]*)/(.*)$')
    call('ZREM', open, key)
    if kept then
      local sequence = string.match(kept, '^%S+')
      local gei = call('HGET', latest, key .. GEI)
      call('HDEL', latest, key, key .. GEI)
      enqueue(origin, track, sequence, string.sub(kept, #sequence + 2), gei, '1')
      count('swept', 1)
    end
  end
end

-- A mark stays for as long as a repeat of its message could be in the queue.
local too_many = math.min(call('ZCARD', emitted) - MAX_MARKS, BATCH)
local old = call('ZCOUNT', emitted, '-inf', whole(settled_until - WEEK_MS))
local safe = call('ZCOUNT', emitted, '-inf', whole(settled_until - sweep_ms))
local forget = math.min(math.max(old, too_many), safe, BATCH)
if forget > 0 then call('ZREMRANGEBYRANK', emitted, 0, forget - 1) end

if call('XLEN', walks) > 0 then call('XTRIM', walks, 'MINID', whole(now - WALKS_MS)) end
if call('XLEN', aside) > 0 then
  count('aside_expired', call('XTRIM', aside, 'MINID', whole(now - WEEK_MS)))
end

-- A consumer that holds nothing can go, dead or alive: its next read makes it again.
local consumers = redis.pcall('XINFO', 'CONSUMERS', cycles, GROUP)
for _, list in ipairs(consumers.err and {} or consumers) do
  local consumer = as_table(list)
  if consumer.pending == 0 then call('XGROUP', 'DELCONSUMER', cycles, GROUP, consumer.name) end
end
