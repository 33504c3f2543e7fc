# Turns openb_pod_list_default.csv of Alibaba's cluster-trace-gpu-v2023 into a usage file, with QoS classes as queues.
# The trace counts seconds from its start, which is taken as 2023-01-01.
function date(seconds,    day, month) {
  if (seconds == "") return ""
  day = int(seconds / 86400)
  for (month = 1; day >= days[month]; month++) day -= days[month]
  return sprintf("2023-%02d-%02dT%02d:%02d:%02dZ", month, day + 1, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60)
}
BEGIN {
  FS = OFS = ","
  split("31,28,31,30,31,30,31,31,30,31,30,31", days)
  print "name,queue,priority,submit,start,end,model,gpus"
}
{ sub(/\r$/, "") }
NR > 1 && $4 > 0 {
  print $1, tolower($7), ($7 == "BE" ? 0 : 100), date($9), date($11), date($10), "", $4 * $5 / 1000
}
