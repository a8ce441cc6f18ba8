-- The function that docs/databases.md offers, granted to the embedded server's role.
CREATE SCHEMA poolsizing;

CREATE FUNCTION poolsizing.cpu_limits() RETURNS TABLE (kind text, content text)
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  WITH cgroup AS (
    SELECT array_to_string(path[1:depth], '/') AS dir
    FROM regexp_matches(pg_read_file('/proc/self/cgroup', 0, 65536, true),
                        '^[0-9]+:(?:|(?:.*,)?cpu(?:,.*)?):(/.*)$', 'gn') AS line,
         string_to_array(line[1], '/') AS path,
         generate_series(1, cardinality(path)) AS depth)
  SELECT 'cpu.max', pg_read_file('/sys/fs/cgroup' || dir || '/cpu.max', 0, 64, true) FROM cgroup
  UNION ALL
  SELECT 'cpu.cfs_quota_us',
         pg_read_file('/sys/fs/cgroup/cpu' || dir || '/cpu.cfs_quota_us', 0, 64, true) || ' ' ||
         pg_read_file('/sys/fs/cgroup/cpu' || dir || '/cpu.cfs_period_us', 0, 64, true) FROM cgroup
  UNION ALL
  SELECT 'affinity',
         substring(pg_read_file('/proc/self/status', 0, 65536, true), 'Cpus_allowed_list:[^0-9]*([0-9,-]+)')
  UNION ALL
  SELECT 'online', pg_read_file('/sys/devices/system/cpu/online', 0, 4096, true)
$$;

REVOKE ALL ON FUNCTION poolsizing.cpu_limits() FROM PUBLIC;
GRANT USAGE ON SCHEMA poolsizing TO sample;
GRANT EXECUTE ON FUNCTION poolsizing.cpu_limits() TO sample;
