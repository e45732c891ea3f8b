-- Delete every message that was set aside, and return how many.
local held = call('XLEN', aside)
call('DEL', aside)
count('aside_expired', held)
return held
