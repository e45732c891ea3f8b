-- An ingest worker is alive, and still follows these tracks.
ignore_memory_limit()
for i = 2, #ARGV do
  call('ZADD', open, 'XX', 'GT', whole(now), ARGV[1] .. '/' .. ARGV[i])
end
