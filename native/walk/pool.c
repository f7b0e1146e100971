/* Each thread goes depth first through folders of its own, and takes the lock only to share with a thread
 * that has none. Threads are detached and the last owner frees the walk, so nobody ever has to wait
 * for one that is stuck on a dead network mount.
 */
#include "walk.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

Walk *walk_new(int threads) {
    Walk *walk = calloc(1, sizeof *walk + threads * sizeof(Worker));
    if (walk) {
        pthread_mutex_init(&walk->lock, NULL);
        pthread_cond_init(&walk->work_arrived, NULL);
        pthread_cond_init(&walk->thread_left, NULL);
        walk->root.state = PENDING;
        walk->root.owner = UNKNOWN_OWNER;
        walk->worker_count = threads;
        walk->owners = 1;
    }
    return walk;
}

static void free_worker(Worker *worker) {
    Buffer *buffers[] = {&worker->pending, &worker->descent, &worker->children,
                         &worker->entries, &worker->tallied, &worker->types,
                         &worker->steps,   &worker->owners,  &worker->small};
    for (size_t at = 0; at < sizeof buffers / sizeof *buffers; at++) {
        buffer_free(buffers[at]);
    }
    free(worker->extensions);
    arena_free(&worker->arena);
}

void walk_release(Walk *walk) {
    pthread_mutex_lock(&walk->lock);
    bool last = --walk->owners == 0;
    pthread_mutex_unlock(&walk->lock);
    if (!last) {
        return;
    }
    for (int at = 0; at < walk->worker_count; at++) {
        free_worker(&walk->workers[at]);
    }
    buffer_free(&walk->shared);
    buffer_free(&walk->plan.steps);
    buffer_free(&walk->plan.notable);
    buffer_free(&walk->plan.notable_patterns);
    arena_free(&walk->plan.arena);
    pthread_cond_destroy(&walk->work_arrived);
    pthread_cond_destroy(&walk->thread_left);
    pthread_mutex_destroy(&walk->lock);
    free(walk);
}

void walk_cancel(Walk *walk) {
    pthread_mutex_lock(&walk->lock);
    walk->cancelled = true;
    pthread_cond_broadcast(&walk->work_arrived);
    pthread_mutex_unlock(&walk->lock);
}

static Folder *pop(Buffer *folders) {
    folders->size -= sizeof(Folder *);
    return ITEMS(*folders, Folder *)[COUNT(*folders, Folder *)];
}

/* Gives away the shallower half, which is likely to hold the most work. */
static void share(Worker *worker) {
    Walk *walk = worker->walk;
    Buffer *pending = &worker->pending;
    size_t given = COUNT(*pending, Folder *) / 2 * sizeof(Folder *);
    pthread_mutex_lock(&walk->lock);
    if (walk->shared.size == 0) {
        buffer_append(&walk->shared, pending->data, given);
        pending->size -= walk->shared.size;
        memmove(pending->data, pending->data + walk->shared.size, pending->size);
        walk->idle = 0;
        pthread_cond_broadcast(&walk->work_arrived);
    }
    pthread_mutex_unlock(&walk->lock);
}

/* Waits for a shared folder. NULL once no thread has any left. */
static Folder *take_shared(Walk *walk) {
    pthread_mutex_lock(&walk->lock);
    walk->busy--;
    while (walk->shared.size == 0 && walk->busy > 0 && !walk->cancelled) {
        walk->idle++;
        pthread_cond_wait(&walk->work_arrived, &walk->lock);
    }
    Folder *folder = walk->shared.size && !walk->cancelled ? pop(&walk->shared) : NULL;
    if (folder) {
        walk->busy++;
    } else {
        pthread_cond_broadcast(&walk->work_arrived);
    }
    pthread_mutex_unlock(&walk->lock);
    return folder;
}

static void *work(void *argument) {
    Worker *worker = argument;
    Walk *walk = worker->walk;
    begin_thread(&walk->plan);
    for (Folder *folder; (folder = take_shared(walk));) {
        visit_folder(worker, folder);
        while (worker->pending.size && !walk->cancelled) {
            if (walk->idle && COUNT(worker->pending, Folder *) > 1) {
                share(worker);
            }
            visit_folder(worker, pop(&worker->pending));
        }
    }
    end_thread(worker);
    pthread_mutex_lock(&walk->lock);
    walk->running--;
    pthread_cond_broadcast(&walk->thread_left);
    pthread_mutex_unlock(&walk->lock);
    walk_release(walk);
    return NULL;
}

/* Returns an errno, or 0 if at least one thread is at work. */
int walk_start(Walk *walk) {
    int error = examine_root(walk);
    if (error) {
        return error;
    }
    Folder *root = &walk->root;
    APPEND(walk->shared, root);
    if (walk->shared.failed) {
        return ENOMEM;
    }
    /* Signals are for the host program's threads, and here would only interrupt system calls. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_mutex_lock(&walk->lock);
    while (walk->running < walk->worker_count) {
        Worker *worker = &walk->workers[walk->running];
        worker->walk = walk;
        pthread_t thread;
        error = pthread_create(&thread, NULL, work, worker);
        if (error) {
            break;
        }
        pthread_detach(thread);
        walk->running++;
        walk->busy++;
        walk->owners++;
    }
    error = walk->running ? 0 : error;
    pthread_mutex_unlock(&walk->lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

/* Says whether every thread has ended, after waiting at most this long. */
bool walk_wait(Walk *walk, double seconds) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    int64_t nanoseconds = until.tv_nsec + (int64_t)(seconds * 1e9);
    until.tv_sec += nanoseconds / 1000000000;
    until.tv_nsec = nanoseconds % 1000000000;
    pthread_mutex_lock(&walk->lock);
    int error = 0;
    while (walk->running && !error) {
        error = pthread_cond_timedwait(&walk->thread_left, &walk->lock, &until);
    }
    bool ended = walk->running == 0;
    pthread_mutex_unlock(&walk->lock);
    return ended;
}
