/* Factors such as a region times a power trace, whose means can be taken apart. */
#include "quadrature/expansion.h"

#include <halowave/quadrature.h>
#include <stdlib.h>

enum { WITHOUT, ALONE };

static hw_status extract(const hwi_factoring *nodes, int root, hw_expression **expression)
{
    hwi_graph graph;
    HW_TRY(hwi_factoring_extract(nodes, root, &graph));
    const hw_status status = hwi_expression_from_graph(&graph, expression);
    free(graph.nodes);
    return status;
}

static hw_status extract_product(const hwi_factoring *nodes, hwi_factors factors, hw_product *product)
{
    HW_TRY(extract(nodes, factors.of[WITHOUT], &product->without));
    return extract(nodes, factors.of[ALONE], &product->alone);
}

hw_status hw_expression_separate(const hw_expression *expression, uint32_t variables, hw_expression **without,
                                 hw_expression **alone)
{
    *without = *alone = NULL;
    const hwi_graph *graph = hwi_expression_graph(expression);
    hwi_factoring nodes = {.groups = {[WITHOUT] = ~variables, [ALONE] = variables}};
    hw_product product = {0};
    hw_status status = hwi_factoring_compute(&nodes, graph);
    if (status == HW_OK && (nodes.out_of_memory || nodes.plain[graph->count - 1].of[HWI_MIXED] == nodes.one))
        status = extract_product(&nodes, nodes.plain[graph->count - 1], &product);
    hwi_factoring_release(&nodes);
    if (status != HW_OK) hw_expression_destroy(product.without);
    *without = status == HW_OK ? product.without : NULL;
    *alone = product.alone;
    return status;
}

/* The terms in the set alone become one, in the place of the first. */
static void gather_alone(hwi_expansion *sum)
{
    hwi_factoring *nodes = &sum->nodes;
    int count = 0, *first = NULL;
    for (const hwi_term *term = sum->terms; term < sum->terms + sum->count; term++) {
        hwi_term own = *term;
        int *factors = own.factors.of;
        const bool is_alone = factors[HWI_MIXED] == nodes->one && !nodes->graph.nodes[factors[WITHOUT]].variables;
        if (is_alone) {
            factors[ALONE] = hwi_factoring_join(nodes, HWI_MULTIPLY, factors[WITHOUT], factors[ALONE]);
            factors[WITHOUT] = nodes->one;
        }
        if (is_alone && first) {
            *first = hwi_factoring_append(nodes, HWI_ADD, *first, factors[ALONE]);
            continue;
        }
        if (is_alone) first = &sum->terms[count].factors.of[ALONE];
        sum->terms[count++] = own;
    }
    sum->count = count;
}

/* Add a product to one of the first `count` terms, if they have a factor in common. */
static bool merge(hwi_expansion *sum, int count, hwi_factors product)
{
    for (hwi_term *term = sum->terms; term < sum->terms + count; term++)
        for (int side = WITHOUT; side <= ALONE; side++) {
            int *other = &term->factors.of[!side];
            if (term->factors.of[side] != product.of[side]) continue;
            *other = hwi_factoring_append(&sum->nodes, HWI_ADD, *other, product.of[!side]);
            return true;
        }
    return false;
}

/* Leave only products among the terms, and as few as their factors allow. Returns the sum of the others, or -1. */
static int collect_products(hwi_expansion *sum)
{
    hwi_factoring *nodes = &sum->nodes;
    int count = 0, rest = -1;
    for (const hwi_term *term = sum->terms; term < sum->terms + sum->count; term++) {
        const hwi_factors product = term->factors;
        if (product.of[HWI_MIXED] != nodes->one) {
            rest = rest < 0 ? term->whole : hwi_factoring_append(nodes, HWI_ADD, rest, term->whole);
            continue;
        }
        if (!merge(sum, count, product)) sum->terms[count++].factors = product;
    }
    sum->count = count;
    return rest;
}

static hw_status expand(hwi_expansion *sum, const hwi_graph *graph, hw_products *result)
{
    HW_TRY(hwi_expansion_compute(sum, graph));
    if (sum->count > 1) gather_alone(sum);
    const int rest = collect_products(sum);
    if (sum->count == 0) return hwi_expression_from_graph(graph, &result->rest);
    if (!(result->terms = calloc(sum->count, sizeof *result->terms))) return hwi_out_of_memory("an expression");
    result->count = sum->count;
    for (int which = 0; which < sum->count; which++)
        HW_TRY(extract_product(&sum->nodes, sum->terms[which].factors, &result->terms[which]));
    return rest < 0 ? HW_OK : extract(&sum->nodes, rest, &result->rest);
}

hw_status hw_expression_expand(const hw_expression *expression, uint32_t variables, hw_products *products)
{
    *products = (hw_products){0};
    hwi_expansion sum = {.nodes = {.groups = {[WITHOUT] = ~variables, [ALONE] = variables}, .rules = HWI_SPLIT_WAVES}};
    const hw_status status = expand(&sum, hwi_expression_graph(expression), products);
    hwi_expansion_release(&sum);
    if (status != HW_OK) hw_products_release(products);
    return status;
}

void hw_products_release(hw_products *products)
{
    for (int64_t which = 0; which < products->count; which++) {
        hw_expression_destroy(products->terms[which].without);
        hw_expression_destroy(products->terms[which].alone);
    }
    free(products->terms);
    hw_expression_destroy(products->rest);
    *products = (hw_products){0};
}
