/* The settings of a cluster. The defaults declared here are those of the `ideal` profile. */
#include "sim/cluster/settings.h"
#include "sim/cluster/solver/solver.h"

static const Setting vm_settings[] = {
    {"initial", &setting_integer, offsetof(VmCounts, initial), "4", BETWEEN(0, MOST_VMS),
     .meaning = "The VMs that serve from time 0."},
    {"min", &setting_integer, offsetof(VmCounts, min), "1", BETWEEN(0, MOST_VMS),
     .meaning =
         "No action takes the cluster below this size. Only with 0 can one take the last worker."},
    {"max", &setting_integer, offsetof(VmCounts, max), "100", BETWEEN(1, MOST_VMS),
     .meaning = "No action takes the cluster above this size."},
    {0},
};

/* The same keys describe the cluster's VMs and each flavour, but only the former have defaults. */
#define FLAVOR_SETTINGS(cpus_default, ram_default, storage_default, price_default)                 \
    {"cpus",                                                                                       \
     &setting_number,                                                                              \
     offsetof(Flavor, cpus),                                                                       \
     cpus_default,                                                                                 \
     BETWEEN(LEAST_CPUS, MOST_CPUS),                                                               \
     .meaning =                                                                                    \
         "A VM's CPUs. Each serves one request at a time; with 1.5, two share that speed."},       \
        {"ram_mb",                                                                                 \
         &setting_integer,                                                                         \
         offsetof(Flavor, ram_mb),                                                                 \
         ram_default,                                                                              \
         AT_LEAST(1),                                                                              \
         .unit = "MB",                                                                             \
         .meaning = "A VM's memory, as the monitor and YARN see it."},                             \
        {"storage_gb",                                                                             \
         &setting_number,                                                                          \
         offsetof(Flavor, storage_gb),                                                             \
         storage_default,                                                                          \
         ABOVE(0),                                                                                 \
         .unit = "GB",                                                                             \
         .meaning = "A VM's disk, as the monitor sees it."},                                       \
        {"price_per_hour",                                                                         \
         &setting_number,                                                                          \
         offsetof(Flavor, price_per_hour),                                                         \
         price_default,                                                                            \
         BETWEEN(0, 1e12),                                                                         \
         .meaning = "What a VM costs from its grant to its release."},                             \
    {                                                                                              \
        0                                                                                          \
    }

static const Setting usual_flavor_settings[] = {FLAVOR_SETTINGS("1", "1024", "10", "1")};
static const Setting listed_flavor_settings[] = {FLAVOR_SETTINGS(NULL, NULL, NULL, NULL)};

static const Setting client_settings[] = {
    {"threads", &setting_integer, offsetof(Clients, threads), "0", BETWEEN(0, MOST_THREADS),
     .meaning = "The threads of a closed loop, which drops what it cannot send within 1 s. With 0 "
                "the loop is open."},
    {"timeout", &setting_duration, offsetof(Clients, timeout), "10s", AT_LEAST(0),
     .meaning = "In an open loop, a request that would wait longer than this is dropped."},
    {"think", &setting_distribution, offsetof(Clients, think), "0",
     .meaning =
         "With load.unit: users, how long each waits between an answer and its next request."},
    {0},
};

static const Setting write_settings[] = {
    {"speed_at_10_percent", &setting_number, offsetof(WriteCost, speed_at_10_percent), "1",
     BETWEEN(0.001, 1000), .meaning = "A node's speed with 10% writes, relative to reads alone."},
    {"speed_at_30_percent", &setting_number, offsetof(WriteCost, speed_at_30_percent), "1",
     BETWEEN(0.001, 1000), .meaning = "The same with 30% writes or more."},
    {"latency_ratio", &setting_number, offsetof(WriteCost, latency_ratio), "1",
     BETWEEN(0.001, 1000), .meaning = "An update's mean latency over a read's."},
    {0},
};

static const Setting cpu_use_settings[] = {
    {"idle", &setting_number, offsetof(CpuUse, idle), "0", BETWEEN(0, 100), .unit = "%",
     .meaning = "A node's CPU use without load."},
    {"busy", &setting_number, offsetof(CpuUse, busy), "100", BETWEEN(0, 100), .unit = "%",
     .meaning = "A node's CPU use when all its CPUs are serving."},
    {0},
};

static const char *const routing_names[] = {
    "random", "round_robin", "two_choices", "least_connections", "shared", NULL};

static const Setting model_settings[] = {
    {"routing", &setting_choice, offsetof(ClusterModel, routing), "random",
     .choices = routing_names,
     .meaning = "Which worker a request goes to: any, or its key's; each in turn; the emptier of "
                "two; the emptiest; or the first with a free CPU."},
    {"service", &setting_distribution, offsetof(ClusterModel, service),
     "{distribution: exponential, mean: 1ms}",
     .meaning = "How long a read keeps a CPU busy, on an average VM that is the only worker."},
    {"contention", &setting_number, offsetof(ClusterModel, contention), "0", BETWEEN(-1, 2),
     .meaning = "With n workers, service takes n to this power times as long."},
    {"base_latency", &setting_duration, offsetof(ClusterModel, base_latency), "0",
     .meaning = "What every request spends outside the nodes' queues."},
    {"speed_spread", &setting_number, offsetof(ClusterModel, speed_spread), "0", BETWEEN(0, 1),
     .meaning = "How much VMs differ: the standard deviation of the logarithm of their speed."},
    {"clients", &setting_group, offsetof(ClusterModel, clients), .members = client_settings,
     .meaning = "How requests are sent."},
    {"writes", &setting_group, offsetof(ClusterModel, writes), .members = write_settings,
     .meaning = "What writes cost."},
    {"cpu_use", &setting_group, offsetof(ClusterModel, cpu_use), .members = cpu_use_settings,
     .meaning = "CPU use rises in a straight line from idle to busy."},
    {"scatter", &setting_boolean, offsetof(ClusterModel, scatter), "true",
     .meaning = "In fluid fidelity, whether CPU use and queues vary by chance, and lag the load "
                "where service is slow. Without it they follow the load at once."},
    {0},
};

static const Setting warm_up_settings[] = {
    {"slowdown", &setting_number, offsetof(WarmUp, slowdown), "0", BETWEEN(0, 0.99),
     .meaning = "The share of its speed that a VM lacks when it begins to serve."},
    {"time", &setting_duration, offsetof(WarmUp, time), "2m", BETWEEN(1e-3, 365 * 86400.0),
     .meaning = "The time under load in which the slowdown falls to 37% of what it was."},
    {0},
};

static const char *const fault_names[] = {"crash", "slow", "failed_boot", NULL};

static const Setting script_settings[] = {
    {"at", &setting_moment, offsetof(ScriptedFault, at), .required = true,
     .meaning = "When the fault strikes."},
    {"kind", &setting_choice, offsetof(ScriptedFault, kind), .choices = fault_names,
     .required = true,
     .meaning = "A crash or a slow spell strikes the oldest serving workers, and failed_boot the "
                "next boots to end."},
    {"vms", &setting_integer, offsetof(ScriptedFault, vms), "1", BETWEEN(0, MOST_VMS),
     .meaning = "How many VMs it strikes."},
    {"duration", &setting_duration, offsetof(ScriptedFault, duration),
     .meaning = "How long a slow spell lasts, in place of slow_for."},
    {"speed", &setting_number, offsetof(ScriptedFault, speed), BETWEEN(0.001, 1),
     .meaning = "The speed in a slow spell, in place of slow_speed."},
    {0},
};

static const Setting fault_settings[] = {
    {"crash_every", &setting_duration, offsetof(Faults, crash_every), AT_LEAST(1),
     .meaning = "The mean time for which each worker serves before it crashes. Without it, none "
                "crashes at random."},
    {"failed_boots", &setting_number, offsetof(Faults, failed_boots), "0", BETWEEN(0, 0.99),
     .meaning = "The share of boots that fail at their end."},
    {"slow_every", &setting_duration, offsetof(Faults, slow_every), AT_LEAST(1),
     .meaning = "The mean time between each worker's slow spells. Without it, none slows at "
                "random."},
    {"slow_for", &setting_distribution, offsetof(Faults, slow_for), "10m",
     .meaning = "How long a slow spell lasts."},
    {"slow_speed", &setting_number, offsetof(Faults, slow_speed), "0.5", BETWEEN(0.001, 1),
     .meaning = "The share of its speed that a VM keeps in a slow spell."},
    {"script", &setting_list, offsetof(Faults, script), .element = &setting_group,
     .members = script_settings, .element_size = sizeof(ScriptedFault),
     .meaning = "Faults at set times."},
    {0},
};

static bool skip(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    return true;
}

/* profile_apply() has read it, and a run is keyed by the values that it supplied. */
static const SettingType setting_profile = {"name or file", 0, skip, KEYED_BY_READ};

const char *const fidelity_names[] = {"auto", "fluid", "request", NULL};

#define FIELD(name) offsetof(ClusterSettings, name)

static const Setting cluster_settings[] = {
    {"profile", &setting_profile, 0, "hbase",
     .meaning =
         "Supplies the defaults of all other keys: hbase, cassandra, ideal, web, or a file with "
         "the keys of this block. The defaults shown are those of ideal."},
    {"fidelity", &setting_choice, FIELD(fidelity), "auto", .choices = fidelity_names,
     .meaning = "Whether the model is solved by formula, or by simulating every request. "
                "auto simulates them if the load never passes 300 a second."},
    {"vms", &setting_group, FIELD(vms), .members = vm_settings,
     .meaning = "The cluster's size, masters included."},
    {"masters", &setting_integer, FIELD(masters), "0", BETWEEN(0, 100),
     .meaning = "VMs that are paid for and serve no requests."},
    {"", &setting_inline, FIELD(flavor), .members = usual_flavor_settings},
    {"flavors", &setting_list, FIELD(flavors), .element = &setting_group,
     .members = listed_flavor_settings, .element_size = sizeof(Flavor),
     .meaning = "The sizes of VM along which resize_VMs moves. What one leaves out is as in this "
                "block, with the price in proportion to the CPUs."},
    {"initial_flavor", &setting_integer, FIELD(initial_flavor), "0", AT_LEAST(0),
     .meaning = "The place in flavors at which the cluster starts, counted from 0. Without it, the "
                "first flavour with the cpus and ram_mb written in this block."},
    {"", &setting_inline, FIELD(model), .members = model_settings},
    {"stateful", &setting_boolean, FIELD(stateful), "true",
     .meaning =
         "Whether workers hand data over, so that they join and leave one at a time, and serve "
         "until they have left. Others do so side by side, and take no new request once removed."},
    {"boot", &setting_distribution, FIELD(boot), "0",
     .meaning = "From a VM's grant until it is running."},
    {"join", &setting_distribution, FIELD(join), "0", .meaning = "From then until it serves."},
    {"leave", &setting_distribution, FIELD(leave), "0",
     .meaning = "From a VM's removal, or its turn to leave, until it is released."},
    {"resize", &setting_distribution, FIELD(resize), "0",
     .meaning = "From resize_VMs until the workers restart in their new flavour."},
    {"restart", &setting_distribution, FIELD(restart), "0",
     .meaning =
         "How long all workers stop whenever one begins or ceases to serve. They resume cold."},
    {"speed_while_joining", &setting_number, FIELD(speed_while_joining), "1", BETWEEN(0.001, 1),
     .meaning = "The share of their speed that the workers keep while another joins."},
    {"warm_up", &setting_group, FIELD(warm_up), .members = warm_up_settings,
     .meaning = "How a new worker comes up to speed."},
    {"faults", &setting_group, FIELD(faults), .members = fault_settings,
     .meaning = "Crashes, failed boots and slow spells. They spare the masters."},
    {0},
};

/* Counts that the user left to the profile give way to those that the user wrote. */
static bool settle_counts(Reader *reader, const Node *block, ClusterSettings *settings)
{
    const Node *written = node_get(block, "vms");
    VmCounts *vms = &settings->vms;
    if (!node_get(written, "initial")) {
        if (node_get(written, "min") && vms->initial < vms->min)
            vms->initial = vms->min;
        if (vms->initial <= settings->masters)
            vms->initial = settings->masters + (vms->initial > 0 || vms->min > 0);
        if (node_get(written, "max") && vms->initial > vms->max)
            vms->initial = vms->max;
    }
    if (!node_get(written, "min") && vms->min > vms->initial)
        vms->min = vms->initial;
    if (!node_get(written, "max") && vms->max < vms->initial)
        vms->max = vms->initial;

    const Node *blamed = node_blame(block, "vms");
    if (vms->min > vms->max)
        return reader_fail(reader, blamed, "vms.min (%d) is above vms.max (%d)", vms->min,
                           vms->max);
    if (vms->initial < vms->min || vms->initial > vms->max)
        return reader_fail(reader, blamed,
                           "vms.initial (%d) must be from vms.min (%d) to vms.max (%d)",
                           vms->initial, vms->min, vms->max);
    int least = settings->masters + (vms->min > 0);
    bool starts_empty = vms->min > 0 && vms->initial < least;
    if (starts_empty || vms->max <= settings->masters)
        return reader_fail(reader, blamed,
                           "vms.%s (%d) leaves no worker, as it counts the masters (%d)",
                           starts_empty ? "initial" : "max", starts_empty ? vms->initial : vms->max,
                           settings->masters);
    vms->initial = vms->initial > least ? vms->initial : least;
    settings->model.may_be_empty = vms->min == 0;
    vms->min = vms->min > least ? vms->min : least;
    reader_identify(reader, vms, sizeof *vms);
    return true;
}

static Flavor completed(Flavor flavor, const Flavor *usual)
{
    if (isnan(flavor.cpus))
        flavor.cpus = usual->cpus;
    if (flavor.ram_mb == INT_UNSET)
        flavor.ram_mb = usual->ram_mb;
    if (isnan(flavor.storage_gb))
        flavor.storage_gb = usual->storage_gb;
    if (isnan(flavor.price_per_hour))
        flavor.price_per_hour = usual->price_per_hour * flavor.cpus / usual->cpus;
    return flavor;
}

/* The first flavour of the size that the user wrote beside the list. */
static int flavor_like(Reader *reader, const Node *written, const ClusterSettings *settings)
{
    const Node *cpus = node_get(written, "cpus"), *ram = node_get(written, "ram_mb");
    const Flavor *flavors = settings->flavors.items;
    for (size_t i = 0; i < settings->flavors.count; i++)
        if ((!cpus || flavors[i].cpus == settings->flavor.cpus) &&
            (!ram || flavors[i].ram_mb == settings->flavor.ram_mb))
            return (int)i;
    warn_at(reader->warnings, (cpus ? cpus : ram)->origin,
            "none of cluster.flavors has this size, so the cluster starts in the first; "
            "initial_flavor picks one");
    return 0;
}

static bool settle_flavors(Reader *reader, const Node *written, const Node *block,
                           ClusterSettings *settings)
{
    if (settings->flavors.count == 0)
        settings->flavors = (List){&settings->flavor, 1};
    size_t count = settings->flavors.count;
    if ((size_t)settings->initial_flavor >= count)
        return reader_fail(
            reader, node_blame(block, "initial_flavor"),
            "initial_flavor counts from 0, and must be below the number of flavors (%zu)", count);
    Flavor *flavors = arena_copy(reader->arena, settings->flavors.items, count * sizeof *flavors);
    for (size_t i = 0; i < count; i++) {
        flavors[i] = completed(flavors[i], &settings->flavor);
        settings->model.fractional_cpus |= flavors[i].cpus != floor(flavors[i].cpus);
    }
    settings->flavors.items = flavors;
    if (!node_get(block, "initial_flavor"))
        settings->initial_flavor = flavor_like(reader, written, settings);
    reader_identify(reader, &settings->initial_flavor, sizeof settings->initial_flavor);
    settings->flavor = flavors[settings->initial_flavor];
    return true;
}

static bool check_model(Reader *reader, const Node *block, const ClusterModel *model)
{
    const Node *service = node_blame(block, "service");
    if (model->service.mean_s <= 0)
        return reader_fail(reader, service, "service must take longer than 0s");
    if (model->service.sd_s > MOST_SERVICE_SD_PER_MEAN * model->service.mean_s)
        return reader_fail(reader, service, "service's sd must be at most %d times its mean",
                           MOST_SERVICE_SD_PER_MEAN);
    if (model->cpu_use.idle > model->cpu_use.busy)
        return reader_fail(reader, node_blame(block, "cpu_use"),
                           "cpu_use.idle (%g) is above cpu_use.busy (%g)", model->cpu_use.idle,
                           model->cpu_use.busy);
    return true;
}

static bool check_script(Reader *reader, const Node *block, List script)
{
    const ScriptedFault *faults = script.items;
    for (size_t i = 0; i < script.count; i++)
        if (faults[i].kind != FAULT_SLOW &&
            (faults[i].duration != TIME_UNSET || !isnan(faults[i].speed)))
            return reader_fail(
                reader, node_blame(node_get(block, "faults"), "script"),
                "faults.script.%zu is a %s, and only slow takes a duration or a speed", i,
                fault_names[faults[i].kind]);
    return true;
}

/* A model that formulas cannot solve leaves the load no choice of fidelity. */
static bool settle_fidelity(Reader *reader, const Node *block, ClusterSettings *settings)
{
    const char *setting = NULL;
    settings->model.restarts = settings->restart.mean_s > 0;
    if (settings->fidelity == FIDELITY_AUTO &&
        !solver_for(&settings->model, FIDELITY_FLUID, &setting))
        settings->fidelity = FIDELITY_REQUEST;
    return solver_for(&settings->model, settings->fidelity, &setting) ||
           reader_fail(reader, block, "'fidelity: %s' cannot solve %s",
                       fidelity_names[settings->fidelity], setting);
}

static void warn_of_idle_timeout(Reader *reader, const Node *block, const Clients *clients)
{
    const Node *timeout = node_get(node_get(block, "clients"), "timeout");
    if (timeout && (clients->threads > 0 || clients->users))
        warn_at(reader->warnings, timeout->origin,
                "cluster.clients.timeout has no effect in a closed loop%s",
                clients->users ? " of users" : "; 'threads: 0' opens it");
}

/* At the middle of the range of sizes. */
static double busiest_cpu(const ClusterSettings *settings)
{
    int workers = (settings->vms.min + settings->vms.max) / 2 - settings->masters;
    SteadyState saturated = model_predict(&settings->model, workers > 0 ? workers : 1,
                                          settings->flavor.cpus, (Demand){INFINITY, 1});
    return saturated.cpu_percent;
}

static bool read_cluster(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    if (!settings_check_keys(reader, (const Setting *const[]){cluster_settings, NULL}, node))
        return false;
    ClusterSettings *settings = ARENA_NEW(reader->arena, ClusterSettings);
    *(const ClusterSettings **)field = settings;
    const Node *merged = profile_apply(reader, cluster_settings, node, &settings->profile);
    if (!merged || !settings_read(reader, cluster_settings, merged, settings) ||
        !settle_counts(reader, node, settings) || !settle_flavors(reader, node, merged, settings) ||
        !check_model(reader, merged, &settings->model) ||
        !settle_fidelity(reader, merged, settings) ||
        !check_script(reader, merged, settings->faults.script))
        return false;
    warn_of_idle_timeout(reader, node, &settings->model.clients);
    settings->busiest_cpu = busiest_cpu(settings);
    return true;
}

/* A profile's threads give way to the users. */
const ClusterSettings *cluster_for_users(Reader *reader, const Node *block,
                                         const ClusterSettings *settings)
{
    const Node *threads = node_get(node_get(block, "clients"), "threads");
    if (threads && settings->model.clients.threads > 0) {
        reader_complain(
            reader, threads,
            "cluster.clients.threads cannot go with 'load.unit: users', as each user is a "
            "thread; leave it out");
        return NULL;
    }
    ClusterSettings *copy = arena_copy(reader->arena, settings, sizeof *settings);
    copy->model.clients.users = true;
    copy->model.clients.threads = 0;
    warn_of_idle_timeout(reader, block, &copy->model.clients);
    copy->busiest_cpu = busiest_cpu(copy);
    return settle_fidelity(reader, block, copy) ? copy : NULL;
}

const SettingType setting_cluster = {"group", sizeof(ClusterSettings *), read_cluster,
                                     KEYED_BY_READ, .members = cluster_settings};
