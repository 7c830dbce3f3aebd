// A page-mapped translator with two open blocks, one for hot sectors and one for cold. A page's spare bits
// hold its sector, the sector's heat, the time and the block's erase count, so one pass over the device
// rebuilds all state. Each new copy is programmed before the old one is discarded. Garbage is collected a
// few pages before each write, from a victim that is scored by live pages, recent writes and wear.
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
  localparam logic [8:0] SECTORS = 9'd208;
  localparam logic [1:0] CMD_READ = 2'd0, CMD_WRITE = 2'd1, CMD_TRIM = 2'd2;
  localparam logic [1:0] DONE = 2'd0, EMPTY = 2'd1, REJECTED = 2'd2;
  localparam logic [2:0] OP_READ = 3'd0, OP_PROGRAM = 3'd1, OP_COPY = 3'd2, OP_DISCARD = 3'd3, OP_ERASE = 3'd4;
  localparam logic [1:0] BLANK = 2'd0, LIVE = 2'd1, DISCARDED = 2'd2;

  // "Room" is the pages that can still be programmed, and "slack" is the room that would be left after
  // moving the victim's live pages. A failure costs up to 8 pages, so a write needs a slack of 9.
  localparam logic [8:0] SAFE_SLACK = 9'd9;
  localparam logic [8:0] SAFE_ROOM = 9'd16;

  // The policy, found by a numerical search over the endurance workloads.
  localparam logic [1:0] COPIES_PER_WRITE = 2'd3;
  localparam logic [8:0] PICK_ROOM = 9'd22;    // a victim is picked below this room,
  localparam logic [8:0] PICK_SLACK = 9'd11;   // among those that leave this slack,
  localparam logic [8:0] EARLY_SLACK = 9'd13;  // and is moved below this slack,
  localparam logic [3:0] EARLY_LIVE = 4'd6;    // or while it has more live pages than this
  localparam logic [2:0] HOT_COPY = 3'd4;
  localparam logic [3:0] YOUTH_HOT = 4'd10, YOUTH_COLD = 4'd2, YOUTH_MOUNTED = 4'd5;
  localparam logic [4:0] LAG_LIMIT = 5'd6;

  localparam logic [3:0]
    MOUNT   = 4'd0,   // read every page, and enter the live ones in the map
    DRAIN   = 4'd1,   // let the last of them through the RAM
    IDLE    = 4'd2,
    PLAN    = 4'd3,   // look the sector up, and decide whether to collect first
    FETCH   = 4'd4,   // its map entry arrives
    PICK    = 4'd5,   // score four blocks a cycle
    INSPECT = 4'd6,   // find the victim's next live page
    CHOOSE  = 4'd7,   // compare the free blocks
    ERASE   = 4'd8,
    PROGRAM = 4'd9,
    RETIRE  = 4'd10,  // update the map, and discard the old copy
    RESPOND = 4'd11;

  logic [3:0] state_q;
  logic       mounting_q;

  // The open command.
  logic [1:0] kind_q;
  logic [7:0] target_q;
  logic [5:0] more_q;
  logic [1:0] status_q;
  logic [1:0] copies_q;

  // The sector that is being mounted, written, copied or trimmed.
  logic [7:0] sector_q;
  logic [2:0] heat_q;
  logic [7:0] stamp_q;
  logic [7:0] new_page_q;
  logic [7:0] old_page_q;
  logic       has_old_q;
  logic       copying_q;
  logic       hot_q;
  logic       store_q;
  logic       stored_q;

  // The blocks. Erase counts wrap, and are used only as a lag behind the highest.
  logic [3:0]  live_q[32];
  logic [4:0]  wear_q[32];
  logic [3:0]  youth_q[32];
  logic [31:0] empty_q;
  logic [31:0] bad_q;
  logic [4:0]  top_wear_q;
  logic [13:0] time_q;  // counts programs; a stamp is its high byte

  // The open blocks, each as its next page.
  logic       hot_open_q, cold_open_q;
  logic [7:0] hot_page_q, cold_page_q;

  logic [7:0] cursor_q;  // the next page to read, of the device or of the victim
  logic       has_victim_q;
  logic       after_blank_q;
  logic       seen_spare_q;

  // ---------------------------------------------------------------- Room

  function automatic logic [5:0] count_ones(input logic [31:0] bits);
    logic [31:0] pairs, nibbles, bytes;
    pairs = (bits & 32'h55555555) + (bits >> 1 & 32'h55555555);
    nibbles = (pairs & 32'h33333333) + (pairs >> 2 & 32'h33333333);
    bytes = (nibbles & 32'h0f0f0f0f) + (nibbles >> 4 & 32'h0f0f0f0f);
    count_ones = (bytes[5:0] + bytes[13:8]) + (bytes[21:16] + bytes[29:24]);
  endfunction

  wire [31:0] open_blocks = 32'(hot_open_q) << hot_page_q[7:3] | 32'(cold_open_q) << cold_page_q[7:3];
  wire [31:0] closed_blocks = ~(open_blocks | bad_q);
  wire [31:0] free_blocks = closed_blocks & empty_q;
  wire [31:0] used_blocks = closed_blocks & ~empty_q;
  wire [5:0]  free_count = count_ones(free_blocks);
  wire [3:0]  hot_room = hot_open_q ? 4'd8 - 4'(hot_page_q[2:0]) : 4'd0;
  wire [3:0]  cold_room = cold_open_q ? 4'd8 - 4'(cold_page_q[2:0]) : 4'd0;
  wire [8:0]  room = {free_count, 3'd0} + 9'(hot_room) + 9'(cold_room);

  wire [4:0] cursor_block = cursor_q[7:3];
  wire [3:0] victim_live = live_q[cursor_block];
  wire [8:0] slack = room - 9'(victim_live);
  wire may_copy = copies_q != COPIES_PER_WRITE;
  wire wants_victim = room < SAFE_ROOM || may_copy && room < PICK_ROOM;
  wire wants_copy = slack < SAFE_SLACK || may_copy && (slack < EARLY_SLACK || victim_live > EARLY_LIVE);

  // ---------------------------------------------------------------- The victim: the lowest score wins

  localparam logic [9:0] NO_SCORE = 10'h3ff;

  logic [2:0] group_q;
  logic [9:0] best_score_q;
  logic [3:0] pick_limit_q;  // the most live pages that leave enough slack, plus one

  // Each key is a score, with the block's place in its group to break ties.
  wire [47:0] keys;
  for (genvar lane = 0; lane < 4; lane++) begin : scoring
    wire [4:0] block = {group_q, 2'(lane)};
    wire [3:0] live = live_q[block];
    wire [3:0] youth = youth_q[block];
    wire [4:0] lag = top_wear_q - wear_q[block];
    wire [4:0] overdue = lag > LAG_LIMIT ? lag - LAG_LIMIT : 5'd0;
    wire [9:0] cost = 10'd768 + 10'd8 * live + 10'd4 * live[3] + 10'd3 * youth;
    wire [9:0] merit = 10'd2 * lag + 10'd24 * overdue;
    wire [9:0] score = live < pick_limit_q ? cost - merit : {6'b111110, live};
    assign keys[12*lane+:12] = {used_blocks[block] ? score : NO_SCORE, 2'(lane)};
  end
  wire [11:0] low_key = keys[11:0] < keys[23:12] ? keys[11:0] : keys[23:12];
  wire [11:0] high_key = keys[35:24] < keys[47:36] ? keys[35:24] : keys[47:36];
  wire [11:0] group_key = low_key < high_key ? low_key : high_key;

  // ---------------------------------------------------------------- The next block to open

  logic [31:0] unseen_q;
  logic [4:0]  chosen_q;
  logic [4:0]  chosen_lag_q;
  logic        has_chosen_q;

  wire [31:0] lowest = unseen_q & -unseen_q;
  wire [4:0] candidate = {
    |(lowest & 32'hffff0000), |(lowest & 32'hff00ff00), |(lowest & 32'hf0f0f0f0),
    |(lowest & 32'hcccccccc), |(lowest & 32'haaaaaaaa)
  };
  wire [4:0] candidate_lag = top_wear_q - wear_q[candidate];
  // Hot sectors go to the least worn block, and cold ones rest the most worn.
  wire candidate_wins = hot_q ? candidate_lag > chosen_lag_q : candidate_lag < chosen_lag_q;

  // With no free block, a sector goes to the other kind's open block.
  wire       own_open = hot_q ? hot_open_q : cold_open_q;
  wire       must_open = !own_open && free_count != 0;
  wire       to_hot = own_open ? hot_q : !hot_q;
  wire [7:0] next_page = to_hot ? hot_page_q : cold_page_q;
  wire [4:0] next_block = next_page[7:3];
  wire [4:0] old_block = old_page_q[7:3];

  // ---------------------------------------------------------------- Heat

  wire [7:0] now = time_q[13:6];

  wire [7:0] spare_sector = nand_rspare[7:0];
  wire [2:0] spare_heat = nand_rspare[10:8];
  wire [7:0] spare_stamp = nand_rspare[18:11];
  wire [4:0] spare_wear = nand_rspare[23:19];

  wire [7:0] entry_page = ram_rdata[7:0];
  wire [2:0] entry_heat = ram_rdata[10:8];
  wire [7:0] entry_stamp = ram_rdata[18:11];
  wire       entry_mapped = ram_rdata[19];

  // Heat fades with time and with each copy, and a write adds 3.
  wire [7:0] entry_age = now - entry_stamp;
  wire [5:0] entry_fade = entry_age[7:2];
  wire [2:0] faded_heat = 6'(entry_heat) > entry_fade ? entry_heat - entry_fade[2:0] : 3'd0;
  wire [2:0] written_heat = !entry_mapped ? 3'd1 : faded_heat[2] ? 3'd7 : faded_heat + 3'd3;

  wire [7:0] spare_age = now - spare_stamp;
  wire [5:0] spare_fade = 6'(spare_age[7:3]) + 6'd1;
  wire [2:0] copied_heat = 6'(spare_heat) > spare_fade ? spare_heat - spare_fade[2:0] : 3'd0;
  wire [4:0] spare_lag = top_wear_q - spare_wear;

  // ---------------------------------------------------------------- Ports

  wire [1:0] new_kind = s_axis_tdata[15:14];
  wire [5:0] new_more = new_kind == CMD_TRIM ? s_axis_tdata[13:8] : 6'd0;
  wire       rejects = &new_kind || 9'(s_axis_tdata[7:0]) + 9'(new_more) >= SECTORS;

  assign s_axis_tready = state_q == IDLE;
  assign m_axis_tvalid = state_q == RESPOND;
  assign m_axis_tdata = {6'd0, status_q, old_page_q};

  wire reading = state_q == MOUNT || state_q == INSPECT;
  wire programming = state_q == PROGRAM && !must_open;
  wire discarding = state_q == RETIRE && has_old_q;
  assign nand_valid = reading || programming || discarding || state_q == ERASE;
  assign nand_op = reading ? OP_READ
                 : discarding ? OP_DISCARD
                 : state_q == ERASE ? OP_ERASE
                 : copying_q ? OP_COPY : OP_PROGRAM;
  assign nand_page = reading ? cursor_q
                   : discarding ? old_page_q
                   : state_q == ERASE ? {chosen_q, 3'd0} : next_page;
  assign nand_wspare = {wear_q[next_block], now, heat_q, sector_q};

  assign ram_en = store_q || state_q == PLAN;
  assign ram_we = store_q;
  assign ram_addr = store_q ? sector_q : target_q;
  assign ram_wdata = {4'd0, kind_q != CMD_TRIM, stamp_q, heat_q, new_page_q};

  // ---------------------------------------------------------------- The blocks' tables

  wire has_spare = nand_state == LIVE || nand_state == DISCARDED;
  wire mounted = state_q == MOUNT && nand_ready;
  wire programmed = state_q == PROGRAM && nand_ready && !nand_bad;
  wire erased = state_q == ERASE && nand_ready && !nand_bad;
  wire discarded = state_q == RETIRE && nand_ready;

  wire [4:0] nand_block = nand_page[7:3];
  wire [3:0] block_live = live_q[nand_block];
  wire gains = programmed || mounted && nand_state == LIVE;
  wire empties = discarded && block_live == 4'd1;

  always_ff @(posedge clk) begin
    if (rst) begin
      for (int b = 0; b < 32; b++) begin
        live_q[b] <= 4'd0;
        wear_q[b] <= 5'd0;
        youth_q[b] <= 4'd0;
      end
      empty_q <= '1;
      bad_q <= '0;
      top_wear_q <= 5'd0;
      time_q <= 14'd0;
      seen_spare_q <= 1'b0;
    end else if (nand_ready) begin
      if (nand_bad) bad_q[nand_block] <= 1'b1;
      if (gains || discarded) begin
        live_q[nand_block] <= gains ? block_live + 4'd1 : block_live - 4'd1;
        empty_q[nand_block] <= empties;
      end
      if (mounted && has_spare) begin
        wear_q[nand_block] <= spare_wear;
        youth_q[nand_block] <= spare_heat >= HOT_COPY ? YOUTH_MOUNTED : 4'd0;
        seen_spare_q <= 1'b1;
        if (!seen_spare_q || spare_lag[4]) top_wear_q <= spare_wear;
        if (!seen_spare_q || spare_age[7]) time_q <= {spare_stamp, 6'd0};
      end
      if (erased) begin
        wear_q[nand_block] <= top_wear_q - chosen_lag_q + 5'd1;
        if (chosen_lag_q == 5'd0) top_wear_q <= top_wear_q + 5'd1;
      end
      if (programmed) begin
        time_q <= time_q + 14'd1;
        if (&time_q[3:0]) begin
          for (int b = 0; b < 32; b++) youth_q[b] <= youth_q[b] - 4'(youth_q[b] != 4'd0);
        end
        youth_q[nand_block] <= to_hot ? YOUTH_HOT : YOUTH_COLD;
      end
    end
  end

  // ---------------------------------------------------------------- The open blocks

  // A good block that is partly programmed was open at the cut. Its last heat tells which kind it was.
  wire reopens = mounted && nand_state == BLANK && !after_blank_q && cursor_q[2:0] != 3'd0 && !nand_bad;
  wire reopens_hot = cold_open_q || !hot_open_q && heat_q >= HOT_COPY;
  wire advances = state_q == PROGRAM && nand_ready;

  wire       changes_hot = advances ? to_hot : erased ? hot_q : reopens_hot;
  wire       open_d = !advances || !nand_bad && next_page[2:0] != 3'd7;
  wire [7:0] open_page_d = {nand_block, nand_page[2:0] + 3'(advances)};

  always_ff @(posedge clk) begin
    if (rst) begin
      hot_open_q <= 1'b0;
      cold_open_q <= 1'b0;
      hot_page_q <= 8'd0;
      cold_page_q <= 8'd0;
    end else if (reopens || erased || advances) begin
      if (changes_hot) begin
        hot_open_q <= open_d;
        hot_page_q <= open_page_d;
      end else begin
        cold_open_q <= open_d;
        cold_page_q <= open_page_d;
      end
    end
  end

  // ---------------------------------------------------------------- The sequencer

  always_ff @(posedge clk) begin
    store_q <= 1'b0;
    stored_q <= store_q;

    // A cut between a program and its discard leaves one sector with two live pages. Either will do.
    if (mounting_q && stored_q && entry_mapped) begin
      old_page_q <= entry_page;
      has_old_q <= 1'b1;
    end

    case (state_q)
      MOUNT: if (nand_ready) begin
        cursor_q <= cursor_q + 8'd1;
        after_blank_q <= nand_state == BLANK;
        store_q <= nand_state == LIVE;
        new_page_q <= cursor_q;
        if (has_spare) begin
          sector_q <= spare_sector;
          heat_q <= spare_heat;
          stamp_q <= spare_stamp;
        end
        if (&cursor_q) state_q <= DRAIN;
      end

      DRAIN: if (!store_q) state_q <= RETIRE;

      IDLE: if (s_axis_tvalid) begin
        kind_q <= new_kind;
        target_q <= s_axis_tdata[7:0];
        more_q <= new_more;
        copies_q <= 2'd0;
        status_q <= rejects ? REJECTED : DONE;
        state_q <= rejects ? RESPOND : PLAN;
      end

      PLAN: begin
        state_q <= FETCH;
        if (kind_q == CMD_WRITE) begin
          if (has_victim_q) begin
            if (wants_copy) state_q <= INSPECT;
          end else if (wants_victim) begin
            best_score_q <= NO_SCORE;
            pick_limit_q <= room < PICK_SLACK ? 4'd0 : 4'(room - PICK_SLACK) + 4'd1;
            state_q <= PICK;
          end
        end
      end

      FETCH: begin
        sector_q <= target_q;
        heat_q <= written_heat;
        hot_q <= entry_mapped;
        old_page_q <= entry_page;
        has_old_q <= entry_mapped;
        copying_q <= 1'b0;
        if (kind_q == CMD_READ) begin
          if (!entry_mapped) status_q <= EMPTY;
          state_q <= RESPOND;
        end else if (kind_q == CMD_TRIM) begin
          store_q <= 1'b1;
          state_q <= RETIRE;
        end else begin
          state_q <= PROGRAM;
        end
      end

      PICK: begin
        group_q <= group_q + 3'd1;
        if (group_key[11:2] < best_score_q) begin
          best_score_q <= group_key[11:2];
          cursor_q <= {group_q, group_key[1:0], 3'd0};
        end
        if (&group_q) begin
          has_victim_q <= 1'b1;
          state_q <= PLAN;
        end
      end

      INSPECT: if (nand_ready) begin
        if (nand_state == LIVE) begin
          sector_q <= spare_sector;
          heat_q <= copied_heat;
          hot_q <= copied_heat >= HOT_COPY;
          old_page_q <= cursor_q;
          has_old_q <= 1'b1;
          copying_q <= 1'b1;
          state_q <= PROGRAM;
        end else begin
          cursor_q[2:0] <= cursor_q[2:0] + 3'd1;
        end
      end

      CHOOSE: begin
        unseen_q <= unseen_q & ~lowest;
        has_chosen_q <= 1'b1;
        if (!has_chosen_q || candidate_wins) begin
          chosen_q <= candidate;
          chosen_lag_q <= candidate_lag;
        end
        if (unseen_q == lowest) state_q <= ERASE;
      end

      ERASE: if (nand_ready) state_q <= nand_bad ? PLAN : PROGRAM;

      PROGRAM: if (must_open) begin
        unseen_q <= free_blocks;
        has_chosen_q <= 1'b0;
        state_q <= CHOOSE;
      end else if (nand_ready) begin
        new_page_q <= next_page;
        stamp_q <= now;
        store_q <= !nand_bad;
        state_q <= nand_bad ? PLAN : RETIRE;
      end

      RETIRE: if (nand_ready || !has_old_q) begin
        if (empties && old_block == cursor_block) has_victim_q <= 1'b0;
        mounting_q <= 1'b0;
        if (mounting_q) begin
          state_q <= IDLE;
        end else if (copying_q) begin
          cursor_q[2:0] <= cursor_q[2:0] + 3'd1;
          copies_q <= copies_q + 2'(may_copy);
          state_q <= PLAN;
        end else if (more_q != 6'd0) begin
          target_q <= target_q + 8'd1;
          more_q <= more_q - 6'd1;
          state_q <= PLAN;
        end else begin
          state_q <= RESPOND;
        end
      end

      default: if (m_axis_tready) state_q <= IDLE;
    endcase

    if (rst) begin
      state_q <= MOUNT;
      mounting_q <= 1'b1;
      kind_q <= CMD_READ;
      cursor_q <= 8'd0;
      group_q <= 3'd0;
      heat_q <= 3'd0;
      has_old_q <= 1'b0;
      has_victim_q <= 1'b0;
      store_q <= 1'b0;
      stored_q <= 1'b0;
    end
  end
endmodule
