-- Give a worker its next messages, as {id, final, sighting, gei}; or nil if its model is not current.
local consumer, version = ARGV[1], ARGV[2]
local batch, reclaim_ms, max_bytes = tonumber(ARGV[3]), ARGV[4], tonumber(ARGV[5])
local max_gei_bytes = tonumber(ARGV[6])
local MAX_DELIVERIES = 5 -- More than bad luck explains: the message itself kills workers.

if call('HGET', model, 'version') ~= version then return nil end

ignore_memory_limit()
local taken = {}

-- The size is checked here, so that an oversized message never reaches a worker's memory.
local function offer(id, fields)
  local numbered = string.match(fields.sequence or '', '^%d+$')
  if not (fields.sighting and fields.origin and fields.track and numbered) then
    set_aside(id, fields, 'malformed: the entry lacks the fields of a message')
  elseif #fields.sighting > max_bytes then
    local reason = 'oversized: ' .. #fields.sighting .. ' bytes is over the limit of ' .. max_bytes
    fields.sighting = ''
    set_aside(id, fields, reason)
  elseif #(fields.gei or '') > max_gei_bytes then
    fields.gei = ''
    set_aside(id, fields, 'oversized: its gei is over the limit of ' .. max_gei_bytes .. ' bytes')
  else
    taken[#taken + 1] = {id, fields.final or '0', fields.sighting, fields.gei or ''}
  end
end

local abandoned = redis.pcall('XPENDING', cycles, GROUP, 'IDLE', reclaim_ms, '-', '+', batch)
if abandoned.err then
  -- Redis is new, or was emptied. From the start, since ingest may have come back first.
  call('XGROUP', 'CREATE', cycles, GROUP, '0', 'MKSTREAM')
  abandoned = {}
end

-- An abandoned message goes out alone, so that one which kills its worker takes no other along.
for _, pending in ipairs(abandoned) do
  local id, deliveries = pending[1], pending[4]
  local fields = fields_of(cycles, id)
  if not fields then
    call('XACK', cycles, GROUP, id)
    count('dropped', 1)
  elseif deliveries >= MAX_DELIVERIES then
    set_aside(id, fields, 'abandoned: ' .. deliveries .. ' workers stopped while they held it')
  else
    call('XCLAIM', cycles, GROUP, consumer, 0, id)
    count('reclaimed', 1)
    offer(id, fields)
    if #taken > 0 then return taken end
  end
end

local fresh = call('XREADGROUP', 'GROUP', GROUP, consumer, 'COUNT', batch, 'STREAMS', cycles, '>')
fresh = fresh and fresh[1] and fresh[1][2] or {}
for _, entry in ipairs(fresh) do offer(entry[1], as_table(entry[2])) end
if #fresh == batch or #abandoned == batch then wake_worker() end
return taken
