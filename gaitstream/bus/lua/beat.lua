-- Store a heartbeat as its time, a space, and its facts.
call('HSET', health, ARGV[1], whole(now) .. ' ' .. ARGV[2])
