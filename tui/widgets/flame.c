#include "tui/widgets/flame.h"

#include "tui/widgets/branch_name.h"

struct tile {
	uint32_t branch;
	uint64_t before; /* the weight to its left, within the zoomed branch */
	int from, to;
};

/* A tier has the tiles of one depth, from left to right. */
struct tier {
	VEC(struct tile) tiles;
};

static void tier_free(struct tier *tier)
{
	vec_free(tier->tiles);
}

static uint32_t ancestor_at(const struct outline *outline, uint32_t branch, uint32_t depth)
{
	while (outline->branches.at[branch].depth > depth)
		branch = outline->branches.at[branch].parent;
	return branch;
}

static int column_of(uint64_t weight, uint64_t whole, int width)
{
	return whole ? (int)((long double)weight * width / whole + 0.5) : 0;
}

/*
 * Replaces a tier by the one under it. Children come heaviest first, and are laid side by side from their parent's left
 * edge. Each edge is rounded from the running weight, so errors do not add up along a row. A child that is under one
 * column wide is left out, with all that follow it.
 */
static void descend(const struct flame *flame, int width, struct tier *tier)
{
	struct outline *outline = flame->outline;
	uint64_t whole = outline_weight(outline, &outline->branches.at[flame->zoomed]);
	SCOPED(tier) above = *tier;

	*tier = (struct tier){ 0 };
	vec_each(tile, above.tiles) {
		const struct branch *parent = outline_grow(outline, tile->branch);
		uint64_t before = tile->before;

		for (uint32_t child = parent->first_child; child < parent->first_child + parent->child_count; child++) {
			uint64_t weight = outline_weight(outline, &outline->branches.at[child]);

			if (!weight || (long double)weight * width < whole)
				break;
			vec_push(tier->tiles, (struct tile){ .branch = child,
							     .before = before,
							     .from = column_of(before, whole, width),
							     .to = column_of(before + weight, whole, width) });
			before += weight;
		}
	}
}

/*
 * Lays out one depth, by descending from the zoomed branch. That branch, and each of its callers, has the full width.
 */
static struct tier tier_at(const struct flame *flame, uint32_t depth, int width)
{
	const struct outline *outline = flame->outline;
	struct tier tier = { 0 };

	vec_push(tier.tiles,
		 (struct tile){
			 .branch = ancestor_at(outline, flame->zoomed, depth), .before = 0, .from = 0, .to = width });
	for (uint32_t at = outline->branches.at[flame->zoomed].depth; at < depth; at++)
		descend(flame, width, &tier);
	return tier;
}

static const struct tile *find_tile(const struct tier *tier, uint32_t branch)
{
	vec_each(tile, tier->tiles)
		if (tile->branch == branch)
			return tile;
	return NULL;
}

static bool is_drawn(const struct flame *flame, uint32_t branch, int width)
{
	SCOPED(tier) tier = tier_at(flame, flame->outline->branches.at[branch].depth, width);

	return find_tile(&tier, branch);
}

static void bring_into_sight(struct flame *flame, const struct rect *area)
{
	uint32_t depth = flame->outline->branches.at[flame->cursor].depth, rows = (uint32_t)MAX(area->height, 1);

	for (uint32_t zoom = 0; zoom <= depth && !is_drawn(flame, flame->cursor, area->width); zoom++)
		flame->zoomed = ancestor_at(flame->outline, flame->cursor, zoom);
	/* A few of its callees stay in sight. */
	uint32_t lowest = depth + rows / 4;

	flame->top = CLAMP(flame->top, lowest - MIN(lowest, rows - 1), depth);
}

static void add_tile(const struct outline *outline, const struct tile *tile, enum role role, const char *sign,
		     struct line *out)
{
	int width = tile->to - tile->from, filled = width - (width > 2);
	SCOPED(line) label = { 0 };

	if (!width)
		return;
	line_string(&label, role, sign);
	if (filled > 2)
		line_add_branch(&label, role, &outline->branches.at[tile->branch], filled - label.width);
	line_cut(&label, filled);
	line_fill(&label, role, " ", filled);
	memset(label.roles.at, (int)role, label.roles.len);
	line_pad(out, tile->from);
	line_append(out, &label);
}

static enum role role_of_branch(const struct branch *branch, bool is_selected, bool is_above_zoom,
				const struct pattern *pattern)
{
	if (is_selected)
		return ROLE_HEADING | ROLE_FILLED_BIT;
	if (pattern && branch->depth && branch_matches(branch, pattern))
		return ROLE_MATCH_BIT;
	if (pattern || is_above_zoom || !branch->depth)
		return ROLE_QUIET | ROLE_FILLED_BIT;
	return role_of_identity((uint32_t)slice_hash(branch->function.name)) | ROLE_FILLED_BIT;
}

enum role flame_role_of_change(int direction)
{
	static const enum role roles[] = { ROLE_ACCENT, ROLE_QUIET, ROLE_TROUBLE };

	return roles[direction + 1] | ROLE_FILLED_BIT;
}

void flame_draw(struct flame *flame, const struct pattern *pattern, const struct rect *area)
{
	const struct outline *outline = flame->outline;
	uint32_t selected = flame->cursor;
	SCOPED(line) line = { 0 };

	bring_into_sight(flame, area);
	for (int row = 0; row < area->height; row++) {
		uint32_t depth = flame->top + (uint32_t)row;
		SCOPED(tier) tier = tier_at(flame, depth, area->width);

		line_clear(&line);
		vec_each(tile, tier.tiles) {
			static const char *const signs[] = { "-", "", "+" };
			int direction = flame->direction_of ? flame->direction_of(flame->context, tile->branch) : 0;
			enum role role = role_of_branch(&outline->branches.at[tile->branch], tile->branch == selected,
							depth < outline->branches.at[flame->zoomed].depth, pattern);

			if (flame->direction_of && role != ROLE_MATCH_BIT && tile->branch != selected)
				role = flame_role_of_change(direction);
			add_tile(outline, tile, role, tile->branch == selected ? ">" : signs[direction + 1], &line);
		}
		canvas_line(area, row, &line, EMPHASIS_NONE);
	}
}

/*
 * Returns the next branch to the right or the left that is drawn at the same depth. Failing that, it returns a sibling
 * that is too narrow to be drawn, or else the cursor.
 */
static uint32_t flame_neighbour(const struct flame *flame, int direction, int width)
{
	const struct outline *outline = flame->outline;
	uint32_t selected = flame->cursor;
	SCOPED(tier) tier = tier_at(flame, outline->branches.at[selected].depth, width);
	const struct tile *tile = find_tile(&tier, selected);
	const struct branch *parent = &outline->branches.at[outline->branches.at[selected].parent];
	uint32_t sibling = selected + (uint32_t)direction;

	if (tile && tile != (direction > 0 ? vec_last(tier.tiles) : tier.tiles.at))
		return tile[direction].branch;
	return selected != OUTLINE_ROOT && sibling - parent->first_child < parent->child_count ? sibling : selected;
}

uint32_t flame_branch_at(const struct flame *flame, int row, int column, int width)
{
	SCOPED(tier) tier = tier_at(flame, flame->top + (uint32_t)row, width);

	vec_each(tile, tier.tiles)
		if (column >= tile->from && column < tile->to)
			return tile->branch;
	return OUTLINE_ROOT;
}

void flame_step(struct flame *flame, int64_t steps)
{
	for (; steps < 0 && flame->cursor != OUTLINE_ROOT; steps++)
		flame->cursor = flame->outline->branches.at[flame->cursor].parent;
	for (; steps > 0 && outline_heaviest_child(flame->outline, flame->cursor); steps--)
		flame->cursor = outline_heaviest_child(flame->outline, flame->cursor);
}

bool flame_perform(struct flame *flame, enum action action, int width)
{
	if (action == ACT_FLAME_LEFT || action == ACT_FLAME_RIGHT) {
		flame->cursor = flame_neighbour(flame, action == ACT_FLAME_LEFT ? -1 : 1, width);
	} else if (action == ACT_FLAME_ZOOM_IN) {
		flame->zoomed = flame->cursor;
	} else if (action == ACT_FLAME_ZOOM_OUT) {
		if (flame->cursor == flame->zoomed)
			flame_step(flame, -1);
		flame->zoomed = flame->outline->branches.at[flame->zoomed].parent;
	} else {
		return false;
	}
	return true;
}
