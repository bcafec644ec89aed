/* The columns of YARN's results. report.c and usage.c fill them in this order. */
#include "sim/yarn/yarn.h"

const Column yarn_summary_columns[] = {
    {"jobs_submitted", CELL_NUMBER, "jobs", "YARN jobs that were live during the evaluation."},
    {"jobs_succeeded", CELL_NUMBER, "jobs", "Those that ran to their end.", BETTER_HIGHER},
    {"jobs_failed", CELL_NUMBER, "jobs", "Jobs that were rejected or failed.", BETTER_LOWER},
    {"jobs_unfinished", CELL_NUMBER, "jobs",
     "Jobs still waiting, blocked or running when the run ended.", BETTER_LOWER},
    {"job_wait_s", CELL_NUMBER, "s",
     "The mean time from submission to start, over the accepted jobs. NULL if one would wait for "
     "ever.",
     BETTER_LOWER},
    {"job_p95_wait_s", CELL_NUMBER, "s", "The 95th percentile of the same.", BETTER_LOWER},
    {"job_turnaround_s", CELL_NUMBER, "s",
     "The mean time from submission to end, over the jobs that succeeded.", BETTER_LOWER},
    {"makespan_s", CELL_NUMBER, "s",
     "From the first submission until the last job ended. NULL if one is unfinished.",
     BETTER_LOWER},
    {"idle_container_hours", CELL_NUMBER, "h",
     "Time that jobs held containers while their gang was incomplete or broken.", BETTER_LOWER},
    {"preemptions", CELL_NUMBER, "containers", "Containers killed by preemption, VMs included.",
     BETTER_LOWER},
    {"vms_preempted", CELL_NUMBER, "VMs", "The cluster's VMs killed by preemption.", BETTER_LOWER},
    {"yarn_utilization", CELL_NUMBER, "share",
     "The share of the live nodes' memory that containers held.", BETTER_HIGHER},
    {0},
};

const Column yarn_job_columns[] = {
    {"job", CELL_TEXT, NULL, "Its name."},
    {"type", CELL_TEXT, NULL, "Its XLearning or SLS type."},
    {"queue", CELL_TEXT, NULL, "The full path, if the queue exists."},
    {"user", CELL_TEXT, NULL, "Who submitted it."},
    {"subcluster", CELL_TEXT, NULL, "Its home in a federation."},
    {"submit_s", CELL_NUMBER, "s", "When it was submitted."},
    {"start_s", CELL_NUMBER, "s", "When its gang was first complete, or its first task began."},
    {"end_s", CELL_NUMBER, "s", "When it ended."},
    {"wait_s", CELL_NUMBER, "s",
     "From submission to start. If it never started, to its end or the set end of the run.",
     BETTER_LOWER},
    {"run_s", CELL_NUMBER, "s", "From start to end, later attempts included.", BETTER_LOWER},
    {"attempts", CELL_INTEGER, NULL, "Application attempts begun.", BETTER_LOWER},
    {"containers", CELL_INTEGER, NULL, "Containers granted to it, masters included."},
    {"preemptions", CELL_INTEGER, NULL, "Containers that it lost to preemption.", BETTER_LOWER},
    {"idle_container_s", CELL_NUMBER, "s",
     "Time that it held containers while its gang was incomplete or broken.", BETTER_LOWER},
    {"outcome", CELL_TEXT, NULL, "succeeded, failed, rejected, running, waiting or blocked."},
    {"reason", CELL_TEXT, NULL, "Why it failed or was rejected, or the limit that holds it up."},
    {0},
};

const Column yarn_queue_usage_columns[] = {
    {"time_s", CELL_NUMBER, "s", "The sample's time. A row stands until the queue's next row."},
    {"subcluster", CELL_TEXT, NULL, "In a federation."},
    {"queue", CELL_TEXT, NULL, "A leaf's full path."},
    {"label", CELL_TEXT, NULL, "The partition; NULL for unlabelled nodes."},
    {"used_mb", CELL_INTEGER, "MiB", "Held by containers and reservations."},
    {"used_vcores", CELL_INTEGER, "vcores", "The same."},
    {"pending_mb", CELL_INTEGER, "MiB", "Asked for and not yet granted, reservations included."},
    {"guaranteed_mb", CELL_INTEGER, "MiB", "The queue's guarantee."},
    {"max_mb", CELL_INTEGER, "MiB", "The queue's maximum."},
    {"active_apps", CELL_INTEGER, NULL, "Applications activated."},
    {"waiting_apps", CELL_INTEGER, NULL, "Applications held back by a master limit."},
    {"preemptions", CELL_INTEGER, NULL, "Containers preempted since the queue's previous row."},
    {0},
};

const Column yarn_federation_policy_columns[] = {
    {"queue_name", CELL_TEXT, NULL, "The policy's key."},
    {"policy_type", CELL_TEXT, NULL, "The policy manager's class."},
    {"router_weights", CELL_TEXT, NULL, "The weights that choose an application's home."},
    {"amrm_weights", CELL_TEXT, NULL, "The weights that spread its containers."},
    {"headroom_alpha", CELL_NUMBER, NULL, "0 follows the AMRM weights alone, 1 headroom alone."},
    {0},
};

const Column yarn_federation_policy_headings[] = {
    {"Queue Name", CELL_TEXT},
    {"Policy Type", CELL_TEXT},
    {"Router PolicyWeights", CELL_TEXT},
    {"Router AMRMPolicyWeights", CELL_TEXT},
    {"Router Headroom Alpha", CELL_TEXT},
    {0},
};
