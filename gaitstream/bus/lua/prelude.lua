-- Put before every script: the keys (see keys.py), and the steps that scripts share.
local cycles, events, walks, aside = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local open, latest, emitted = KEYS[5], KEYS[6], KEYS[7]
local model, wakeup, counts, health = KEYS[8], KEYS[9], KEYS[10], KEYS[11]
local cleaned, erased = KEYS[12], KEYS[13]
local call = redis.call

local GROUP = 'recognizers'
local GEI = ' gei' -- In `latest`, a track's GEI is under its key with this ending.
local ASIDE_SIZE = 20000 -- A whole default queue, as when the workers are a release behind.
local TRIM_BATCH = 200 -- Events trimmed in one step, which keeps the step short.

local clock = call('TIME')
local now = tonumber(clock[1]) * 1000 + math.floor(tonumber(clock[2]) / 1000)

-- Lua would write a large number with an exponent.
local function whole(number)
  return string.format('%.0f', number)
end

local function count(name, amount)
  if amount ~= 0 then call('HINCRBY', counts, name, whole(amount)) end
end

-- A server at its memory limit refuses a script whose first write would add data. Scripts that
-- help to empty the queue start with a write that adds none.
local function ignore_memory_limit()
  call('HDEL', counts, '')
end

local function as_table(list)
  local fields = {}
  for i = 1, #list, 2 do fields[list[i]] = list[i + 1] end
  return fields
end

local function id_ms(id)
  return tonumber(string.match(id, '^%d+'))
end

local function is_after(id, other)
  if id_ms(id) ~= id_ms(other) then return id_ms(id) > id_ms(other) end
  return tonumber(string.match(id, '%d+$')) > tonumber(string.match(other, '%d+$'))
end

-- The stream's entry with this id, or nil if it has been deleted.
local function fields_of(stream, id)
  local entry = call('XRANGE', stream, id, id)[1]
  return entry and as_table(entry[2])
end

-- Wake one idle worker.
local function wake_worker()
  if call('LLEN', wakeup) == 0 then call('RPUSH', wakeup, '') end
end

-- Put a message on the queue, and note that its track is unfinished.
-- With `final`, the message ends its track whatever it says itself.
local function enqueue(origin, track, sequence, sighting, gei, final)
  local id = call('XADD', cycles, '*', 'origin', origin, 'track', track, 'sequence', sequence,
    'final', final, 'gei', gei or '', 'sighting', sighting)
  call('ZADD', open, whole(id_ms(id)), origin .. '/' .. track)
  count('produced', 1)
  wake_worker()
end

-- Take a message off the queue for good. False if another worker already has.
local function acknowledge(id)
  if call('XACK', cycles, GROUP, id) == 0 then return false end
  call('XDEL', cycles, id)
  return true
end

local function set_aside(id, fields, reason)
  if not acknowledge(id) then return end
  call('XADD', aside, '*', 'reason', reason, 'origin', fields.origin or '',
    'track', fields.track or '', 'sequence', fields.sequence or '0',
    'final', fields.final or '0', 'gei', fields.gei or '', 'sighting', fields.sighting or '')
  count('set_aside', 1)
  count('aside_expired', call('XTRIM', aside, 'MAXLEN', ASIDE_SIZE))
end

-- Remove the oldest events, counting for each subscriber those it had not finished with.
local function trim_events(oldest)
  if #oldest == 0 then return end
  local last = oldest[#oldest][1]
  for _, list in ipairs(call('XINFO', 'GROUPS', events)) do
    local group, missed = as_table(list), 0
    for _, entry in ipairs(oldest) do
      if is_after(entry[1], group['last-delivered-id']) then missed = missed + 1 end
    end
    for _, pending in ipairs(call('XPENDING', events, group.name, '-', last, #oldest)) do
      missed = missed + call('XACK', events, group.name, pending[1])
    end
    count('missed:' .. group.name, missed)
  end
  call('XTRIM', events, 'MAXLEN', call('XLEN', events) - #oldest)
end

-- Add an event, unless `mark` shows that it has been added before.
local function emit_once(mark, event, origin, events_size)
  if call('ZADD', emitted, 'NX', whole(now), mark) == 0 then return false end
  call('XADD', events, '*', 'event', event, 'origin', origin)
  local excess = math.min(call('XLEN', events) - events_size, TRIM_BATCH)
  if excess > 0 then trim_events(call('XRANGE', events, '-', '+', 'COUNT', excess)) end
  return true
end

-- ARGV from `first` on has pairs: an entry's id, and its new `event` or nothing to remove it.
local function changes_from(first)
  local changes = {}
  for i = first, #ARGV, 2 do changes[ARGV[i]] = ARGV[i + 1] end
  return changes
end

-- Add entries to the cleaned copy of their stream, with those changes. Return how many were added.
local function copy_cleaned(entries, changes)
  local added = 0
  for _, entry in ipairs(entries) do
    local fields, change = entry[2], changes[entry[1]]
    for i = 1, #fields, 2 do
      if change and fields[i] == 'event' then fields[i + 1] = change end
    end
    if change ~= '' then
      call('XADD', cleaned, entry[1], unpack(fields))
      added = added + 1
    end
  end
  return added
end

