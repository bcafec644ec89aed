#include "sim/load/ycsb/requests.h"

#include "base/memory.h"
#include "sim/load/scan.h"

#include <math.h>

RequestKind request_kind(const char *name, size_t length)
{
    static const struct {
        char stem[20];
        RequestKind kind;
    } groups[] = {
        {"READ-MODIFY-WRITE", REQUEST_READ_MODIFY_WRITE},
        {"READ_MODIFY_WRITE", REQUEST_READ_MODIFY_WRITE},
        {"READ", REQUEST_READ},
        {"UPDATE", REQUEST_WRITE},
        {"INSERT", REQUEST_WRITE},
        {"SCAN", REQUEST_READ},
        {"DELETE", REQUEST_WRITE},
    };
    const char *end = name + length;
    take_text(&name, "Hdr"); /* its twin, Bucket or Raw, is left out */
    for (size_t i = length > 4 ? 0 : 2; i < COUNT_OF(groups); i++) {
        const char *rest = name;
        /* A suffix marks failures, which the plain group does not count. */
        if (take_text(&rest, groups[i].stem) && (rest == end || *rest == '-' || *rest == '_'))
            return groups[i].kind;
    }
    return REQUEST_NONE;
}

size_t group_name_length(const char *text)
{
    size_t length = 0;
    while (is_letter(text[length]) || text[length] == '-' || text[length] == '_')
        length++;
    return length;
}

void requests_count(Requests *requests, RequestKind kind, double count)
{
    if (kind == REQUEST_READ)
        requests->reads += count;
    else if (kind == REQUEST_WRITE)
        requests->writes += count;
    else if (kind == REQUEST_READ_MODIFY_WRITE)
        requests->read_modify_writes += count;
}

void requests_add(Requests *requests, Requests more, int sign)
{
    requests->reads += sign * more.reads;
    requests->writes += sign * more.writes;
    requests->read_modify_writes += sign * more.read_modify_writes;
}

double requests_operations(Requests requests)
{
    return fmax(0, requests.reads + requests.writes - requests.read_modify_writes);
}

double requests_read_fraction(Requests requests)
{
    double all = requests.reads + requests.writes;
    return all > 0 && requests.reads >= 0 && requests.writes >= 0 ? requests.reads / all : NAN;
}
