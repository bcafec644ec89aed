#include "sim/cluster/solver/event/clients.h"

#include "base/extremes.h"

static void plan(EventClients *clients)
{
    double free_s = calendar_soonest_s(&clients->idle);
    if (clients->kind == CLIENTS_USERS)
        clients->next_s = free_s;
    else
        clients->next_s = lesser(clients->arrival_s,
                                 greater(free_s, request_queue_oldest_s(&clients->unsent.queue)));
}

void clients_start(EventClients *clients, const ClusterModel *model, Seed seed)
{
    const Clients *settings = &model->clients;
    clients->gaps = draws_start(&clients->draws, model, seed);
    clients->next_s = clients->arrival_s = INFINITY;
    clients->unsent.timeout_s = SEND_PATIENCE_S;
    clients->base_latency_s = to_seconds(model->base_latency);
    if (settings->users) {
        clients->kind = CLIENTS_USERS;
        clients->think_s = settings->think.mean_s;
        clients->idle.horizon_s = clients->base_latency_s + clients->think_s;
        clients->next_think = VARIATE_BATCH;
        if (clients->think_s > 0)
            clients->think_stream = variates_of(&settings->think, seed_named(seed, "think"));
    } else if (settings->threads) {
        clients->kind = CLIENTS_THREADS;
        for (int i = 0; i < settings->threads; i++)
            calendar_push(&clients->idle, 0);
    }
}

void clients_free(EventClients *clients)
{
    free(clients->unsent.queue.items);
    calendar_free(&clients->idle);
}

static void set_rate(EventClients *clients, double rate, double now_s)
{
    if (rate == clients->rate)
        return;
    clients->gaps = greater(clients->gaps - (now_s - clients->changed_s) * clients->rate, 0);
    clients->changed_s = now_s;
    clients->rate = rate;
    clients->mean_gap_s = rate > 0 ? 1 / rate : 0;
    clients->arrival_s = rate > 0 ? now_s + clients->gaps * clients->mean_gap_s : INFINITY;
}

static void set_users(EventClients *clients, double users, double now_s)
{
    clients->wanted_users = (int)round(users);
    for (; clients->users < clients->wanted_users; clients->users++)
        calendar_push(&clients->idle, now_s);
}

void clients_set_demand(EventClients *clients, Demand demand, double now_s)
{
    if (clients->kind == CLIENTS_USERS)
        set_users(clients, demand.rate, now_s);
    else
        set_rate(clients, draws_rate(demand), now_s);
    plan(clients);
}

void clients_report(EventClients *clients, double now_s, Slice *slice)
{
    slice->offered = (double)clients->offered;
    clients->offered = 0;
    line_report(&clients->unsent, now_s, slice);
}

void clients_take_over(EventClients *clients, const Draws *draws, double gap)
{
    clients->draws = *draws;
    clients->gaps = gap;
}

bool clients_adopt(EventClients *clients, Request request, double now_s)
{
    if (clients->kind == CLIENTS_OPEN)
        return true;
    if (clients->idle.count) {
        calendar_pop(&clients->idle);
        return true;
    }
    line_advance(&clients->unsent, now_s);
    request.since_s = now_s;
    request_queue_push(&clients->unsent.queue, request);
    return false;
}

/* A request's latency runs from the time at which a thread takes it. */
static Request thread_acts(EventClients *clients, double now_s)
{
    line_advance(&clients->unsent, now_s);
    if (clients->arrival_s <= now_s)
        request_queue_push(&clients->unsent.queue, clients_take_arrival(clients));
    if (!clients->unsent.queue.count || calendar_soonest_s(&clients->idle) > now_s)
        return (Request){.size = NO_REQUEST};
    calendar_pop(&clients->idle);
    Request request = request_queue_pop(&clients->unsent.queue);
    request.since_s = now_s;
    return request;
}

static Request user_acts(EventClients *clients, double now_s)
{
    calendar_pop(&clients->idle);
    if (clients->users <= clients->wanted_users)
        return clients_draw(clients, now_s);
    clients->users--;
    return (Request){.size = NO_REQUEST};
}

Request closed_loop_act(EventClients *clients)
{
    Request request = clients->kind == CLIENTS_USERS ? user_acts(clients, clients->next_s)
                                                     : thread_acts(clients, clients->next_s);
    plan(clients);
    return request;
}

static double draw_think_s(EventClients *clients)
{
    if (clients->think_s == 0)
        return 0;
    if (clients->next_think == VARIATE_BATCH) {
        variates_draw(&clients->think_stream, clients->thinks);
        clients->next_think = 0;
    }
    return clients->think_s * clients->thinks[clients->next_think++];
}

void closed_loop_answer(EventClients *clients, double now_s)
{
    double free_s = now_s + clients->base_latency_s + draw_think_s(clients);
    calendar_push(&clients->idle, free_s);
    plan(clients);
}
