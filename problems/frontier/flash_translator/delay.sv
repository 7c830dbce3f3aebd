// Keeps the sector map and the block table in the RAM, with hot and cold open blocks, as the smallest design does.
// For a short clock period, the state is one-hot, scans have two stages, and the decision to collect is made ahead
// of its use. A write still takes about 44 cycles.
module flash_translator (
  input  logic        clk,
  input  logic        rst,
  input  logic        s_axis_tvalid,
  output logic        s_axis_tready,
  input  logic [15:0] s_axis_tdata,
  output logic        m_axis_tvalid,
  input  logic        m_axis_tready,
  output logic [15:0] m_axis_tdata,
  output logic        nand_valid,
  input  logic        nand_ready,
  output logic [2:0]  nand_op,
  output logic [7:0]  nand_page,
  output logic [23:0] nand_wspare,
  input  logic [1:0]  nand_state,
  input  logic [23:0] nand_rspare,
  input  logic        nand_bad,
  output logic        ram_en,
  output logic        ram_we,
  output logic [7:0]  ram_addr,
  output logic [23:0] ram_wdata,
  input  logic [23:0] ram_rdata
);
  localparam logic [1:0] CMD_READ = 2'd0, CMD_WRITE = 2'd1, CMD_TRIM = 2'd2, CMD_REJECTED = 2'd3;
  localparam logic [1:0] BLANK = 2'd0, LIVE = 2'd1;
  localparam logic [3:0] COLD_BONUS = 4'd3;

  localparam int
    READ    = 0,   // read a page, of the device being mounted or of the victim
    PROGRAM = 1,
    DISCARD = 2,
    ERASE   = 3,
    WAIT    = 4,   // wait for a command, and read the victim's word
    SEEK    = 5,   // read the first word of a scan for a victim
    SCAN    = 6,   // score one block a cycle
    STORE   = 7,   // write a block's word back
    LOOK    = 8,   // read the sector's map entry
    FOUND   = 9,   // it arrives
    SWAP    = 10,  // write the sector's map entry
    OLD     = 11,  // the old one arrives
    LOAD    = 12,  // a block's word arrives, and is changed
    JUMP    = 13,  // go to the winner of a scan, or after a reset to page 0
    NEXT    = 14,  // go to the next page of a mount, or the next sector of a trim
    RESPOND = 15;

  // What LOAD does to a block's word. The last three are for a mount.
  localparam logic [2:0]
    PLAN = 3'd0, COUNT = 3'd1, CLOSE = 3'd2, OPEN = 3'd3, SAW_LIVE = 3'd4, SAW_DEAD = 3'd5, SAW_UNUSABLE = 3'd6;

  logic [15:0] state_q, state_d;
  logic [2:0] job_q;
  logic [1:0] kind_q;
  logic       mounting_q, copying_q, has_victim_q;
  logic       unused_block_q;  // in a mount: the block is blank from its first page
  logic [1:0] copies_q;        // copies for this write; in a mount, a bit for each open block found
  logic [1:0] free_q;          // collected blocks
  logic [7:0] sector_q;
  logic [2:0] heat_q;
  logic       hot_q;           // which open block is used; for a read, whether the sector is mapped
  logic [7:0] page_q, page_d;
  logic [7:0] hot_page_q, cold_page_q;  // the last programmed page of each open block
  logic [7:0] victim_q;
  logic [6:0] best_q;          // the best score of a scan, or the sectors left in a trim
  logic [3:0] top_wear_q;      // the highest erase count, modulo 16

  // A block's word. Open, bad and free blocks are pinned, so never victims. A free block has eight dead pages.
  logic [3:0] wear_q, dead_q;
  logic       pinned_q, hot_block_q;

  wire [7:0] entry_page = ram_rdata[7:0];
  wire [2:0] entry_heat = ram_rdata[10:8];
  wire       entry_mapped = ram_rdata[11];
  wire [3:0] word_wear = ram_rdata[15:12];
  wire [3:0] word_dead = ram_rdata[19:16];
  wire       word_pinned = ram_rdata[20];
  wire       word_hot = ram_rdata[21];
  wire [2:0] spare_heat = nand_rspare[10:8];

  wire in_read = state_q[READ], in_program = state_q[PROGRAM], in_wait = state_q[WAIT];
  wire in_scan = state_q[SCAN], in_store = state_q[STORE], in_found = state_q[FOUND];
  wire in_old = state_q[OLD], in_load = state_q[LOAD], in_jump = state_q[JUMP];
  wire in_next = state_q[NEXT], in_respond = state_q[RESPOND];
  wire writing = kind_q == CMD_WRITE, trimming = kind_q == CMD_TRIM, opening = job_q == OPEN;
  wire first_page = page_q[2:0] == 3'd0, last_page = &page_q[2:0], last_block = &page_q[7:3];

  // ---------------------------------------------------------------- When to collect

  // The pages that could be programmed once the victim is collected. A failure costs up to 8, and a victim can
  // need 8 more, so a write waits for 17. Otherwise it waits for at most three copies.
  // These registers settle well before LOAD needs them.
  logic [5:0] room_q;
  logic [5:0] shortfall_q;  // signed: the dead pages that a victim needs for the write to go ahead
  logic       low_q, low_after_free_q, relaxed_q;
  logic       plans_q, accepts_q, picks_q, resumes_q;
  wire planning = job_q == PLAN || job_q == COUNT && copying_q;
  wire counts = state_q[DISCARD];  // LOAD will add a dead page
  wire may_copy = !(&copies_q);
  wire empties = has_victim_q && (word_dead[3] || job_q[0] && &word_dead[2:0]);
  wire short_of_room = !shortfall_q[5] && 5'(word_dead) < shortfall_q[4:0];
  wire will_plan = in_load && planning;
  wire will_pick = writing && (empties ? low_after_free_q : !has_victim_q && low_q);
  wire will_resume = writing && has_victim_q && !empties && short_of_room;
  always_ff @(posedge clk) begin
    room_q <= {1'b0, free_q, ~hot_page_q[2:0]} + {3'd0, ~cold_page_q[2:0]};
    shortfall_q <= (may_copy ? (counts ? 6'd20 : 6'd21) : (counts ? 6'd16 : 6'd17)) - room_q;
    low_q <= may_copy ? room_q < 6'd19 : room_q < 6'd17;
    low_after_free_q <= may_copy ? room_q < 6'd11 : room_q < 6'd9;
    relaxed_q <= room_q[4] && room_q[1] && !copies_q[1];
    plans_q <= !rst && will_plan;
    picks_q <= !rst && will_plan && will_pick;
    resumes_q <= !rst && will_plan && will_resume;
    accepts_q <= !rst && will_plan && !will_pick && !will_resume;
  end

  // ---------------------------------------------------------------- Scans

  // With room to spare, cold blocks get a bonus, and a block 8 erases behind is taken at once. Otherwise the most
  // dead pages win. To open a block, hot data takes the less worn of the next two free ones, and cold the other.
  wire [3:0] lag = top_wear_q - word_wear;
  wire       ahead = lag[3] && lag[2:1] != 2'd0;
  wire       overdue = relaxed_q && lag[3] && !ahead;
  wire [3:0] merit = word_dead + (relaxed_q && !word_hot ? COLD_BONUS : 4'd0);
  wire       candidate = opening ? word_pinned && word_dead[3] : !word_pinned;

  logic [6:0] score_q;
  logic [4:0] scored_block_q;
  logic       scored_q, forced_q, last_scored_q, raises_top_q;
  wire wins = scored_q && score_q > best_q || forced_q;
  wire scan_ends = last_scored_q || forced_q;
  wire scores = !rst && in_scan && !scan_ends;
  always_ff @(posedge clk) begin
    score_q <= opening ? {3'b100, hot_q ? lag : ~lag} : {merit, lag[2:0]};
    scored_block_q <= page_q[7:3];
    scored_q <= scores && candidate;
    forced_q <= scores && candidate && !opening && overdue;
    last_scored_q <= scores && (opening ? candidate && (best_q[6] || scored_q || !free_q[1]) : last_block);
    raises_top_q <= scores && candidate && ahead && !raises_top_q || !rst && in_load && opening && lag == 4'd0;
  end

  // ---------------------------------------------------------------- Pages and heat

  wire was_read = in_read && nand_ready;
  wire mounts = was_read && mounting_q;
  wire live = nand_state == LIVE, blank = nand_state == BLANK;
  wire has_spare = ^nand_state;
  wire unused_block = blank && (first_page || unused_block_q);
  wire open_blank = blank && !unused_block;
  wire programmed = in_program && nand_ready;
  wire needs_block = first_page && !opening;

  // A write adds one to the heat, up to 4, and a copy takes one off. A trimmed sector keeps a heat of 1.
  wire [2:0] written_heat = trimming ? 3'd1 : entry_heat[2] ? 3'd4 : 3'(entry_heat[1:0]) + 3'd1;
  wire [2:0] read_heat = spare_heat - 3'(!mounting_q && spare_heat != 3'd0);

  // With no free block, a sector goes to the other open block.
  wire places = in_found && writing || was_read && live && !mounting_q;
  wire wants_hot = in_found ? entry_mapped : spare_heat[2:1] != 2'd0;
  wire own_full = wants_hot ? &hot_page_q[2:0] : &cold_page_q[2:0];
  wire to_hot = wants_hot ^ (writing && free_q == 2'd0 && own_full);

  wire mount_steps = mounting_q && (in_next || in_old && !entry_mapped || in_store && job_q[2] && job_q[1:0] != 2'd0);
  wire mount_ends = mount_steps && last_page && last_block;
  wire trim_steps = in_next && !mounting_q;
  wire copied = in_store && job_q == COUNT && copying_q;

  // The source depends on the state alone where it can. The clock gate decides whether the page moves.
  wire       advances = in_scan || in_next || in_store && !picks_q || in_old && !entry_mapped
                     || in_read && !live;
  wire       from_open = in_found && writing || in_read && live;
  wire       from_hot = from_open && to_hot, from_cold = from_open && !to_hot;
  wire       from_victim = in_respond || in_jump && !opening && !mounting_q;
  wire       from_entry = in_found && !writing || in_old && entry_mapped;
  wire [4:0] following_block = page_q[7:3] + 5'd1;
  wire [4:0] stepped_block = in_scan || mounting_q && last_page ? following_block : page_q[7:3];
  wire [2:0] stepped_offset = in_scan ? 3'd0 : page_q[2:0] + 3'd1;
  assign page_d = {8{from_hot}} & {hot_page_q[7:3], hot_page_q[2:0] + 3'd1}
                | {8{from_cold}} & {cold_page_q[7:3], cold_page_q[2:0] + 3'd1}
                | {8{in_jump && opening}} & (hot_q ? hot_page_q : cold_page_q)
                | {8{from_victim}} & victim_q | {8{from_entry}} & entry_page
                | {8{advances}} & {stepped_block, stepped_offset};
  wire page_moves = places || mount_steps || copied || picks_q || was_read && !live && !mounting_q || in_scan
                 || in_jump || from_entry || in_respond && m_axis_tready;

  // ---------------------------------------------------------------- Ports

  wire [1:0] new_kind = s_axis_tdata[15:14];
  wire [8:0] new_last = 9'(s_axis_tdata[7:0]) + 9'(s_axis_tdata[13:8]);
  wire       bad_first = s_axis_tdata[7:6] == 2'b11 && s_axis_tdata[5:4] != 2'd0;
  wire       bad_last = new_last[8] || new_last[7:6] == 2'b11 && new_last[5:4] != 2'd0;
  wire       rejects = bad_first || new_kind[1] && bad_last;

  assign s_axis_tready = accepts_q;
  assign m_axis_tvalid = in_respond;
  assign m_axis_tdata = {6'd0, &kind_q, kind_q == CMD_READ && !hot_q, page_q};

  wire erasing = state_q[ERASE], discarding = state_q[DISCARD];
  assign nand_valid = in_read || discarding || erasing || in_program && !needs_block;
  assign nand_op = {erasing, discarding || in_program && copying_q, discarding || in_program && !copying_q};
  assign nand_page = page_q;
  // A mount takes the block's erase count and kind from its first page only.
  assign nand_wspare = {8'd0, hot_q, wear_q, heat_q, sector_q};

  // Words 0 to 207 are the map, and words 224 to 255 the blocks. A write's last word is stored with its response.
  wire in_map = state_q[LOOK] || state_q[SWAP];
  wire [4:0] block_address = in_scan ? following_block : page_q[7:3];
  assign ram_we = in_store || state_q[SWAP] || in_respond && writing && job_q == COUNT;
  assign ram_en = !(in_found || in_old || in_load);
  assign ram_addr = in_map ? sector_q : {3'b111, block_address};
  assign ram_wdata = {2'd0, hot_block_q, pinned_q, dead_q, wear_q, !trimming, heat_q, page_q};

  // ---------------------------------------------------------------- The sequencer

  wire last_sector = best_q[5:0] == 6'd0;
  wire maps_now = live && !last_page;
  wire succeeds = programmed && !nand_bad;
  wire nothing_old = in_old && !entry_mapped && !mounting_q;
  wire counted = in_store && job_q == COUNT && !copying_q;
  wire ends_write = job_q == COUNT && writing && !copying_q;

  // After a failure, the rest of the bad block is tried in turn. It stays pinned, as it is never closed.
  // A cut between a program and its discard leaves two live pages. A mount discards the first, and then
  // finds its place again from the map.
  assign state_d[READ] = in_read && !(nand_ready && (mounting_q || live)) || resumes_q
                      || mount_steps && !mount_ends || in_jump && mounting_q;
  assign state_d[PROGRAM] = places || in_program && !needs_block && !nand_ready || in_store && opening;
  assign state_d[DISCARD] = in_old && entry_mapped || discarding && !nand_ready;
  assign state_d[ERASE] = in_jump && opening || erasing && !nand_ready;
  assign state_d[WAIT] = in_wait && !s_axis_tvalid || mount_ends || in_jump && !opening && !mounting_q
                      || in_respond && m_axis_tready;
  assign state_d[SEEK] = picks_q;
  assign state_d[SCAN] = state_q[SEEK] || in_program && needs_block || in_scan && !scan_ends;
  assign state_d[STORE] = in_load && !ends_write;
  assign state_d[LOOK] = accepts_q && !(&kind_q) || counted && mounting_q || programmed && nand_bad;
  assign state_d[FOUND] = state_q[LOOK];
  assign state_d[SWAP] = mounts && maps_now || succeeds && !last_page || in_found && trimming
                      || in_store && (job_q == CLOSE || job_q == SAW_LIVE) || trim_steps && !last_sector;
  assign state_d[OLD] = state_q[SWAP];
  assign state_d[LOAD] = mounts && !maps_now || succeeds && last_page || (discarding || erasing) && nand_ready
                      || in_wait && s_axis_tvalid;
  assign state_d[JUMP] = in_scan && scan_ends;
  assign state_d[NEXT] = counted && !mounting_q || in_found && mounting_q || nothing_old && trimming;
  assign state_d[RESPOND] = accepts_q && &kind_q || in_found && kind_q == CMD_READ && !mounting_q
                         || nothing_old && !trimming || in_load && ends_write || trim_steps && last_sector
                         || in_respond && !m_axis_tready;

  wire [3:0] dead_d = opening ? 4'd0 : word_dead + 4'(job_q[0]);
  wire       frees = will_plan && empties;
  wire       seeks_block = in_program && needs_block;
  wire       takes_wear = mounts && first_page && has_spare;
  wire       finds_open = mounts && open_blank && last_page && !nand_bad;
  wire       mounts_page = mounts && !blank && !nand_bad && !(&copies_q);
  // A mount moves a pointer to each programmed page, until it finds that pointer's block partly blank.
  wire       block_was_hot = first_page && has_spare ? nand_rspare[15] : hot_q;
  wire       mounts_hot = !copies_q[0] && (copies_q[1] || block_was_hot);
  wire       sets_open = programmed || wins && opening;

  logic job_clk, kind_clk, flag_clk, sector_clk, heat_clk, page_clk, hot_clk, cold_clk, victim_clk;
  logic best_clk, top_clk, word_clk, count_clk;
  flash_clock_gate job_gate (clk, rst || in_wait || in_found || in_read || programmed && last_page || seeks_block
                                  || discarding, job_clk);
  flash_clock_gate kind_gate (clk, rst || in_wait && s_axis_tvalid, kind_clk);
  flash_clock_gate flag_gate (clk, rst || mount_ends || plans_q || frees || in_jump, flag_clk);
  flash_clock_gate count_gate (clk, rst || mount_ends || accepts_q || finds_open || frees || in_jump && opening
                                    || in_old && !mounting_q, count_clk);
  flash_clock_gate sector_gate (clk, accepts_q || trim_steps || was_read && live, sector_clk);
  flash_clock_gate heat_gate (clk, rst || in_found && !mounting_q || was_read, heat_clk);
  flash_clock_gate page_gate (clk, rst || page_moves, page_clk);
  flash_clock_gate hot_gate (clk, rst || sets_open && hot_q || mounts_page && mounts_hot, hot_clk);
  flash_clock_gate cold_gate (clk, rst || sets_open && !hot_q || mounts_page && !mounts_hot, cold_clk);
  flash_clock_gate victim_gate (clk, rst || wins && !opening || copied, victim_clk);
  flash_clock_gate best_gate (clk, wins || seeks_block || plans_q || trim_steps, best_clk);
  flash_clock_gate top_gate (clk, rst || takes_wear || raises_top_q, top_clk);
  flash_clock_gate word_gate (clk, in_load, word_clk);

  always_ff @(posedge clk) state_q <= rst ? 16'd1 << JUMP : state_d;

  always_ff @(posedge job_clk) begin
    if (rst) job_q <= PLAN;
    else if (in_read && mounting_q) job_q <= live ? SAW_LIVE : nand_bad || open_blank ? SAW_UNUSABLE : SAW_DEAD;
    else job_q <= {1'b0, in_program, discarding || in_program && first_page};
  end

  always_ff @(posedge kind_clk) kind_q <= rst ? CMD_READ : rejects ? CMD_REJECTED : new_kind;

  always_ff @(posedge flag_clk) begin
    mounting_q <= rst || mounting_q && in_jump;
    copying_q <= !rst && (plans_q ? !accepts_q : copying_q);
    has_victim_q <= !rst && !frees && (has_victim_q || in_jump && from_victim);
  end

  wire one_more = in_old && copying_q && may_copy;
  always_ff @(posedge count_clk) begin
    if (rst || mount_ends || in_store) copies_q <= 2'd0;
    else copies_q <= (copies_q + 2'(one_more)) | {2{in_read}} & {!mounts_hot, mounts_hot};
    free_q <= rst ? 2'd0 : free_q + {in_jump, in_jump || in_load};
  end

  always_ff @(posedge sector_clk) begin
    sector_q <= in_read ? nand_rspare[7:0] : in_store ? s_axis_tdata[7:0] : sector_q + 8'd1;
  end

  always_ff @(posedge heat_clk) begin
    heat_q <= in_found ? written_heat : read_heat;
    unused_block_q <= unused_block;
    hot_q <= !rst && (mounting_q ? block_was_hot : to_hot);
  end

  // The second cycle of a reset copies the all-ones page to the pointers, so both open blocks start full.
  wire [7:0] open_page_d = {in_scan ? scored_block_q : page_q[7:3], page_q[2:0]};
  always_ff @(posedge page_clk) page_q <= rst ? 8'hff : page_d;
  always_ff @(posedge hot_clk) hot_page_q <= open_page_d;
  always_ff @(posedge cold_clk) cold_page_q <= open_page_d;
  always_ff @(posedge victim_clk) victim_q <= in_scan ? {scored_block_q, 3'd0} : {page_q[7:3], page_q[2:0] + 3'd1};

  always_ff @(posedge best_clk) begin
    best_q <= {7{in_scan}} & score_q | {1'b0, {6{in_next}} & (best_q[5:0] - 6'd1)}
            | {1'b0, {6{in_store && trimming}} & s_axis_tdata[13:8]};
  end

  always_ff @(posedge top_clk) top_wear_q <= rst ? 4'd0 : in_read ? nand_rspare[14:11] : top_wear_q + 4'd1;

  always_ff @(posedge word_clk) begin
    wear_q <= job_q[2] ? top_wear_q : word_wear + 4'(opening);
    dead_q <= dead_d;
    pinned_q <= frees || job_q == SAW_UNUSABLE || word_pinned && job_q != CLOSE;
    hot_block_q <= job_q[2] || opening ? hot_q : word_hot;
  end
endmodule

module flash_clock_gate (
  input  logic clk,
  input  logic enable,
  output logic gated_clk
);
  logic enable_l;
  always_latch if (!clk) enable_l = enable;
  assign gated_clk = clk & enable_l;
endmodule
