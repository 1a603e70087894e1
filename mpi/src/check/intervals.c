/* A treap. */
#include "check/intervals.h"

static hwm_interval *root_of(const hwm_intervals *set)
{
    return set->distance ? (hwm_interval *)((uintptr_t)set + set->distance) : NULL;
}

static void set_root(hwm_intervals *set, hwm_interval *node)
{
    set->distance = node ? (uintptr_t)node - (uintptr_t)set : 0;
}

/* Which child of `parent` the node belongs under. */
static int side_of(const hwm_interval *node, const hwm_interval *parent)
{
    return node->low != parent->low ? node->low > parent->low : (uintptr_t)node > (uintptr_t)parent;
}

static hwm_interval *refresh(hwm_interval *node)
{
    node->highest = node->high;
    for (int side = 0; side < 2; side++) {
        const hwm_interval *child = root_of(&node->children[side]);
        if (child && child->highest > node->highest) node->highest = child->highest;
    }
    return node;
}

void hwm_intervals_add(hwm_intervals *set, hwm_interval *interval)
{
    hwm_interval *root = root_of(set);
    if (!root) {
        uint64_t bits = (uintptr_t)interval * 0x9e3779b97f4a7c15;
        interval->priority = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
        interval->children[0] = interval->children[1] = (hwm_intervals){0};
        set_root(set, refresh(interval));
        return;
    }
    int side = side_of(interval, root);
    hwm_intervals_add(&root->children[side], interval);
    hwm_interval *child = root_of(&root->children[side]);
    if (child->priority > root->priority) {
        set_root(&root->children[side], root_of(&child->children[!side]));
        set_root(&child->children[!side], refresh(root));
        root = child;
    }
    set_root(set, refresh(root));
}

static hwm_interval *join(hwm_interval *left, hwm_interval *right)
{
    if (!left || !right) return left ? left : right;
    if (left->priority > right->priority) {
        set_root(&left->children[1], join(root_of(&left->children[1]), right));
        return refresh(left);
    }
    set_root(&right->children[0], join(left, root_of(&right->children[0])));
    return refresh(right);
}

void hwm_intervals_remove(hwm_intervals *set, hwm_interval *interval)
{
    hwm_interval *root = root_of(set);
    if (root == interval) {
        set_root(set, join(root_of(&root->children[0]), root_of(&root->children[1])));
        return;
    }
    hwm_intervals_remove(&root->children[side_of(interval, root)], interval);
    refresh(root);
}

hwm_interval *hwm_intervals_find(const hwm_intervals *set, uintptr_t low, uintptr_t high, hwm_interval_test *accept,
                                 void *context)
{
    for (hwm_interval *node = root_of(set); node && node->highest > low; node = root_of(&node->children[1])) {
        hwm_interval *found = hwm_intervals_find(&node->children[0], low, high, accept, context);
        if (found || node->low >= high) return found;
        if (node->high > low && (!accept || accept(node, context))) return node;
    }
    return NULL;
}
