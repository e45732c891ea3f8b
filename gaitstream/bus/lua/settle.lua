-- The one way that a walk's event leaves: acknowledge, check the track, and emit, all at once.
-- Returns nil, and changes nothing, if the verdicts come from a model that has been replaced.
local version, events_size, keep_walks = ARGV[1], tonumber(ARGV[2]), ARGV[3] == '1'
local WALKS_SIZE = 1000 -- Delivery takes each within a second. This only bounds its absence.

if call('HGET', model, 'version') ~= version then return nil end

local function end_track(fields, key, event, person_id, keep)
  if emit_once('ended/' .. fields.track, event, fields.origin, events_size) then
    count('ended', 1)
    if person_id == '' then count('unknown', 1) end
    if keep_walks and keep then
      call('XADD', walks, 'MAXLEN', WALKS_SIZE, '*',
        'track', fields.track, 'sighting', fields.sighting, 'person_id', person_id)
    end
  end
  call('ZREM', emitted, 'identified/' .. fields.track)
  call('ZREM', open, key)
  call('HDEL', latest, key, key .. GEI)
end

local function continue_track(fields, key, event)
  if event ~= '' then emit_once('identified/' .. fields.track, event, fields.origin, events_size) end
  -- Workers finish out of order, so keep this one for the sweep only if it is the furthest on.
  local kept = call('HGET', latest, key)
  if not kept or tonumber(string.match(kept, '^%S+')) < tonumber(fields.sequence) then
    call('HSET', latest, key, fields.sequence .. ' ' .. fields.sighting, key .. GEI, fields.gei or '')
  end
  call('ZADD', open, 'NX', whole(now), key)
end

for i = 4, #ARGV, 5 do
  local id, last, event, person_id = ARGV[i], ARGV[i + 1] == '1', ARGV[i + 2], ARGV[i + 3]
  local fields = fields_of(cycles, id)
  if acknowledge(id) then
    count(fields and 'processed' or 'dropped', 1)
    if fields then
      local key = fields.origin .. '/' .. fields.track
      if last then
        end_track(fields, key, event, person_id, ARGV[i + 4] == '1')
      elseif call('ZSCORE', emitted, 'ended/' .. fields.track) then
        call('ZREM', open, key)
      else
        continue_track(fields, key, event)
      end
    end
  end
end
return 1
