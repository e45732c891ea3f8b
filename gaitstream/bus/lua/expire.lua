-- Remove some events that are older than ARGV[1] ms, and return how many.
local before = whole(math.max(now - tonumber(ARGV[1]), 0))
local oldest = call('XRANGE', events, '-', before, 'COUNT', TRIM_BATCH)
trim_events(oldest)
return #oldest
