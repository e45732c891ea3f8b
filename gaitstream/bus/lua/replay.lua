-- Queue the oldest set-aside message again, unless its id is after ARGV[1].
local entry = call('XRANGE', aside, '-', ARGV[1], 'COUNT', 1)[1]
if not entry then return 'none' end
if call('XLEN', cycles) >= tonumber(ARGV[2]) then return 'full' end
local fields = as_table(entry[2])
enqueue(fields.origin, fields.track, fields.sequence, fields.sighting, fields.gei, fields.final)
call('XDEL', aside, entry[1])
return 'queued'
