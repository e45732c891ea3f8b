-- Add a range of a stream to its cleaned copy, and return how many entries that added.
-- ARGV: the stream, the id to start after, the last id, and then the changes.
return copy_cleaned(call('XRANGE', ARGV[1], '(' .. ARGV[2], ARGV[3]), changes_from(4))
