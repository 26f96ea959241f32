#include "queries.h"

#include "hercules_api.h"
#include "portable/main_loop.h"
#include "recording.h"

#include <stdio.h>

// A statement hides its SQL, so the latest are remembered from when they were prepared.
static struct {
    const struct SqlStmt *statement;
    maplens_activity name;
} prepared[16];
static int next_prepared;

ORIGINAL(SQL, QueryV);
ORIGINAL(SQL, QueryStr);
ORIGINAL(SQL, QueryStrFetch);
ORIGINAL(SQL, StmtPrepareV);
ORIGINAL(SQL, StmtPrepareStr);
ORIGINAL(SQL, StmtExecute);

__attribute__((format(printf, 1, 0))) static maplens_activity name_of_format(const char *format,
                                                                             va_list arguments) {
    // A name needs only the start.
    char sql[1024];
    va_list copy;
    va_copy(copy, arguments);
    vsnprintf(sql, sizeof sql, format, copy);
    va_end(copy);
    return maplens_activity_of_query(probe, sql);
}

// SQL->Query comes here too.
__attribute__((format(printf, 2, 0))) static int
on_query_format(struct Sql *handle, const char *format, va_list arguments) {
    struct job query = query_begin(name_of_format(format, arguments));
    int result = original_SQL_QueryV(handle, format, arguments);
    query_end(query);
    return result;
}

static int run_query(int (*run)(struct Sql *, const char *), struct Sql *handle, const char *sql) {
    struct job query = query_begin(maplens_activity_of_query(probe, sql));
    int result = run(handle, sql);
    query_end(query);
    return result;
}

static int on_query(struct Sql *handle, const char *sql) {
    return run_query(original_SQL_QueryStr, handle, sql);
}

static int on_query_and_fetch(struct Sql *handle, const char *sql) {
    return run_query(original_SQL_QueryStrFetch, handle, sql);
}

// Preparing waits for the database too, and counts as a run.
static struct job begin_preparing(const struct SqlStmt *statement, maplens_activity name) {
    prepared[next_prepared].statement = statement;
    prepared[next_prepared].name = name;
    next_prepared = (next_prepared + 1) % ARRAYLENGTH(prepared);
    return query_begin(name);
}

__attribute__((format(printf, 2, 0))) static int
on_prepare_format(struct SqlStmt *statement, const char *format, va_list arguments) {
    struct job query = begin_preparing(statement, name_of_format(format, arguments));
    int result = original_SQL_StmtPrepareV(statement, format, arguments);
    query_end(query);
    return result;
}

static int on_prepare(struct SqlStmt *statement, const char *sql) {
    struct job query = begin_preparing(statement, maplens_activity_of_query(probe, sql));
    int result = original_SQL_StmtPrepareStr(statement, sql);
    query_end(query);
    return result;
}

// From the latest back, since a statement may be prepared again, or have a freed one's address.
static maplens_activity name_of_statement(const struct SqlStmt *statement) {
    const int count = ARRAYLENGTH(prepared);
    for (int age = 1; age <= count; age++) {
        int place = (next_prepared + count - age) % count;
        if (prepared[place].statement == statement) {
            return prepared[place].name;
        }
    }
    return maplens_activity_named(probe, "a prepared query");
}

static int on_execute(struct SqlStmt *statement) {
    struct job query = query_begin(name_of_statement(statement));
    int result = original_SQL_StmtExecute(statement);
    query_end(query);
    return result;
}

void queries_install(void) {
    WRAP(SQL, QueryV, on_query_format);
    WRAP(SQL, QueryStr, on_query);
    WRAP(SQL, QueryStrFetch, on_query_and_fetch);
    WRAP(SQL, StmtPrepareV, on_prepare_format);
    WRAP(SQL, StmtPrepareStr, on_prepare);
    WRAP(SQL, StmtExecute, on_execute);
}
