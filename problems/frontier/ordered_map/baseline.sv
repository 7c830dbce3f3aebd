// The entries form a sorted ring, cut into rows of 32 words. Each row is stored rotated, so a gap crosses
// a whole row for the price of one copy. After a reset, binary searches find a full row's rotation again.
// A flush moves word 0 to a free word, and puts a header there: the ring's ends and their rows' rotations.
// A full map has no header, and its head is searched for. The order of words 1 and 2 tells the two apart.
module ordered_map #(
  parameter int CAPACITY = 1024,
  parameter int LATENCY  = 4
) (
  input  logic        clk,
  input  logic        rst,
  input  logic        s_axis_tvalid,
  output logic        s_axis_tready,
  input  logic [31:0] s_axis_tdata,
  input  logic [2:0]  s_axis_tuser,
  output logic        m_axis_tvalid,
  input  logic        m_axis_tready,
  output logic [31:0] m_axis_tdata,
  output logic [1:0]  m_axis_tuser,
  input  logic        flush_req,
  output logic        flush_ack,
  output logic        ram_en,
  output logic        ram_we,
  output logic [9:0]  ram_addr,
  output logic [31:0] ram_wdata,
  input  logic [31:0] ram_rdata
);
  localparam int AW   = $clog2(CAPACITY);
  localparam int RW   = AW - 5;
  localparam int ROWS = CAPACITY / 32;

  localparam logic [RW-1:0] HALF_WAY = RW'(ROWS / 2);

  localparam logic [2:0] GET = 0, NEXT = 1, PUT = 2, DELETE = 3, POP_MIN = 4, POP_MAX = 5;
  localparam logic [1:0] HIT = 0, MISS = 1, FULL = 2;
  localparam logic [4:0] IDLE = 0, TRY_FIRST = 1, TRY_LAST = 2, SEARCH = 3, PLAN = 4, WALK = 5, FINISH = 6,
                         STASH = 7, READ_0 = 8, READ_1 = 9, READ_2 = 10, COMPARE = 11, SWAP = 12, SAVE = 13,
                         ASLEEP = 14, RESTORE = 15, FIND_ROW = 16, AWAIT_ROW = 17, READ_MIDDLE = 18,
                         FIND_HEAD = 19, SETTLE = 20;
  // What a read is for. A sample is a row's word 0, whose place in the row's order is not known.
  localparam logic [2:0] NONE = 0, WORD = 1, FIRST = 2, PROBE = 3, SAMPLE = 4, SURVEY = 5, COPY = 6,
                         ROW_SURVEY = 7;

  logic [4:0]        state_q;
  logic              saving_q;
  logic              swapped_q;
  logic [1:0]        launched_q;
  logic [RW-1:0]     top_row_q;    // in a full map, the row with the greatest sample
  logic [4:0]        greatest_q;   // the column of a row's greatest key
  logic [2:0]        op_q;
  logic [31:0]       given_q;
  logic [AW-1:0]     head_q;
  logic [AW:0]       count_q;
  logic [5*ROWS-1:0] rotation_q;
  logic [ROWS-1:0]   unknown_q;    // rows whose rotation has not been found yet
  logic [ROWS-1:0]   unstarted_q;  // those of them that no survey is working on

  // A position is a place in the ring. An index counts from the start of the head's row.
  wire [RW-1:0] head_row    = head_q[AW-1:5];
  wire [AW-1:0] origin      = {head_row, 5'd0};
  wire [AW-1:0] after_tail  = head_q + count_q[AW-1:0];
  wire [AW-1:0] tail        = after_tail - 1'b1;
  wire [RW-1:0] tail_row    = tail[AW-1:5];
  wire [AW:0]   first_index = (AW + 1)'(head_q[4:0]);
  wire [AW:0]   end_index   = first_index + count_q;
  wire          empty       = count_q == 0;
  wire          full        = count_q[AW];

  // Each read's purpose travels beside it, and comes back with its data.
  localparam int TW = AW + 17;
  logic [3*LATENCY-1:0]  kinds_q;
  logic [TW*LATENCY-1:0] notes_q;
  logic [2:0]            kind;
  logic [AW:0]           note;

  wire [2:0]  back_kind  = kinds_q[3*LATENCY-1 -: 3];
  wire [AW:0] back_note  = notes_q[TW*LATENCY-17 -: AW+1];
  wire [15:0] back_pivot = notes_q[TW*LATENCY-1 -: 16];
  wire [15:0] back_key   = ram_rdata[31:16];
  wire        drained    = kinds_q == 0;

  // Words 1 and 2 are left with rising keys only in a full map. There, word 0 shows whether they were
  // swapped for that, since the keys of a row rise cyclically. Otherwise the header says so.
  wire        compares = back_kind == WORD && back_note[1:0] == 2'd2;
  wire        loads    = compares && !saving_q;
  wire [15:0] key_0    = given_q[31:16];
  wire [15:0] key_1    = m_axis_tdata[31:16];
  wire [15:0] key_2    = compares ? back_key : 16'd0;
  wire        rising   = key_1 < key_2;
  wire        swaps    =
      compares && (saving_q ? rising != full : rising ? key_1 < key_0 && key_0 < key_2 : given_q[31]);

  // The header, and the rows that lie strictly between its two ends.
  wire [31:0]   header              =
      {swapped_q, 31'({rotation_q[5*tail_row +: 5], rotation_q[5*head_row +: 5], count_q[AW-1:0], head_q})};
  wire [AW-1:0] saved_head          = given_q[AW-1:0];
  wire [AW:0]   saved_count         = {1'b0, given_q[2*AW-1:AW]};
  wire [4:0]    saved_head_rotation = given_q[2*AW +: 5];
  wire [4:0]    saved_tail_rotation = given_q[2*AW+5 +: 5];
  wire [AW-1:0] saved_tail          = saved_head + saved_count[AW-1:0] - 1'b1;
  wire [AW:0]   saved_last_index    = saved_count + saved_head[4:0] - 1'b1;
  wire [ROWS-1:0] inner_from_head   =
      saved_count == 0 ? '0 : ~({ROWS{1'b1}} << saved_last_index[AW:5]) & ~ROWS'(1);
  wire [2*ROWS-1:0] inner_twice = {2{inner_from_head}} << saved_head[AW-1:5];
  wire [ROWS-1:0]   inner_rows  = rising ? '1 : inner_twice[2*ROWS-1:ROWS];

  // The search narrows low..high to the index of the first key that is not below the given one.
  logic [AW:0] low_q, low_d, high_q, high_d;
  logic        waiting_q;
  logic        candidate_q;  // `m_axis_tdata` holds the best entry so far
  logic        window_ready;

  wire pops       = op_q == POP_MIN || op_q == POP_MAX;
  wire looks_up   = state_q <= FINISH && (op_q == GET || op_q == NEXT);
  wire below      = !pops && back_key < given_q[31:16];
  wire back_exact = (back_kind == FIRST || back_kind == PROBE) && low_q != high_q;
  wire answered   = back_kind == PROBE || back_kind == SAMPLE;

  always_comb begin
    low_d  = low_q;
    high_d = high_q;
    if (back_exact || back_kind == SAMPLE) begin
      if (below) low_d = back_note + 1'b1;
      else if (back_exact) high_d = back_note;
      else high_d = back_note + 6'd32;
    end
  end

  wire          searching = state_q == SEARCH && (!waiting_q || answered);
  wire [AW:0]   top       = high_d - 1'b1;
  wire [RW:0]   row_span  = top[AW:5] - low_d[AW:5];
  wire          coarse    = row_span > 1;
  wire [AW:0]   middle    = low_d + ((high_d - low_d) >> 1);
  wire [RW:0]   mid_row   = low_d[AW:5] + (row_span >> 1);
  wire [AW:0]   probe_index =
      state_q == TRY_FIRST ? first_index
      : state_q == TRY_LAST ? end_index - 1'b1
      : coarse ? {mid_row, 5'd0} : middle;
  wire [AW-1:0] probe_position = origin + probe_index[AW-1:0];
  wire [RW-1:0] probe_row      = probe_position[AW-1:5];
  wire          samples        = state_q == SEARCH && coarse;
  wire          wants_probe    =
      state_q == TRY_FIRST || state_q == TRY_LAST
      || searching && low_d != high_d && (coarse || (looks_up ? window_ready : !unknown_q[probe_row]));

  // What the command does, once the search is over. The shorter side of the ring makes way, or the one
  // that looked shorter when surveys of it began.
  logic committed_q, tail_side_q;

  wire [AW-1:0] place     = origin + low_q[AW-1:0];
  wire          found     =
      candidate_q && (pops || op_q == NEXT || m_axis_tdata[31:16] == given_q[31:16]);
  wire          inserts   = op_q == PUT && !found && !full;
  wire          replaces  = op_q == PUT && found;
  wire          removes   = (op_q == DELETE || pops) && found;
  wire [AW+1:0] bounds    = low_q + high_q;
  wire [AW+1:0] ends      = first_index + end_index;
  wire          tail_side = committed_q ? tail_side_q : bounds >= ends;
  wire [AW-1:0] gap_start = !inserts ? place : tail_side ? after_tail : head_q - 1'b1;
  wire [AW-1:0] gap_end   =
      removes ? (tail_side ? tail : head_q) : inserts && !tail_side ? place - 1'b1 : place;

  // A survey finds a row's greatest key, one address bit for each read. Several run interleaved.
  // A row survey does the same over the rows' samples. A survey in ring order starts the order of keys
  // at one from the far side of the ring, so it finds the end of a row that holds both head and tail.
  // A look-up starts that order at the given key, so its survey reads the row's next key on the way.
  wire        over_rows   = back_kind == ROW_SURVEY;
  wire        ring_order  = back_note[AW];
  wire [4:0]  tried       = over_rows ? 5'(back_note[AW-1:5]) : back_note[4:0];
  wire [4:0]  tried_bit   = tried & -tried;
  wire        wraps       = ring_order && (back_key < key_0) != (back_pivot < key_0);
  wire [4:0]  kept        = (back_key > back_pivot) != wraps ? tried : tried ^ tried_bit;
  wire [4:0]  next_try    = tried == 0 ? 5'd16 : kept | tried_bit >> 1;
  wire [15:0] pivot       = state_q == FIND_ROW ? key_0 : tried == 0 ? back_key : back_pivot;
  wire        survey_ends = back_kind == SURVEY && tried[0] && !looks_up;
  wire        survey_goes = back_kind == SURVEY && !tried[0];
  wire        row_survey_goes = over_rows && !tried[0];
  wire [4:0]  head_column = greatest_q - kept;

  // The rows to survey: first those that the search needs, and then those that the gap will cross.
  wire [AW:0]       window_top  = high_q - 1'b1;
  wire              narrow      = (RW + 1)'(window_top[AW:5] - low_q[AW:5]) < 2;
  wire [ROWS-1:0]   from_low    = {ROWS{1'b1}} << low_q[AW:5];
  wire [ROWS-1:0]   up_to_top   = ~({ROWS{1'b1}} << window_top[AW:5] << 1);
  wire [ROWS-1:0]   up_to_low   = ~(from_low << 1);
  wire [ROWS-1:0]   side        = tail_side ? from_low : up_to_low;
  wire [2*ROWS-1:0] todo_twice  = {2{unstarted_q}} >> head_row;
  wire [ROWS-1:0]   todo        = todo_twice[ROWS-1:0];
  wire [ROWS-1:0]   window_todo = todo & from_low & up_to_top;
  wire [ROWS-1:0]   side_todo   = todo & side;
  logic [ROWS-1:0]  wanted;
  logic [RW-1:0]    wanted_row;

  assign window_ready = narrow && window_todo == 0;

  always_comb begin
    wanted = '0;
    if (state_q == SEARCH && narrow) begin
      if (window_todo != 0) wanted = window_todo;
      // A slot that a survey gives up is left to the search, if that has none.
      else if ((op_q == PUT || op_q == DELETE) && (waiting_q || !survey_ends)) wanted = side_todo;
    end else if (state_q == PLAN && (inserts || removes)) begin
      wanted = side_todo;
    end
  end

  always_comb begin
    wanted_row = '0;
    if (wanted != 0) begin
      for (int row = ROWS - 1; row >= 0; row--) begin
        if (wanted[row]) wanted_row = RW'(row);
      end
    end
  end

  // A removal may move an end of the ring into a row whose rotation the header will need.
  // The head of a full map is in the row after the top row, or else in the top row itself.
  wire          end_unknown  = unstarted_q[head_row] || unstarted_q[tail_row];
  wire          wants_survey = wanted != 0 || state_q == FINISH && end_unknown || state_q == FIND_HEAD;
  wire [RW-1:0] survey_row   =
      state_q == FIND_HEAD ? top_row_q + RW'(!launched_q[1])
      : state_q != FINISH ? head_row + wanted_row
      : unstarted_q[head_row] ? head_row : tail_row;

  // The gap walks to its goal. Within a row it goes the shorter way round, turning the row at its edge.
  logic [AW-1:0] gap_q, goal_q, gap_address_q;
  logic          upward_q;

  wire [RW-1:0] gap_row    = gap_q[AW-1:5];
  wire [4:0]    gap_column = gap_q[4:0];
  wire [4:0]    row_goal   = gap_row == goal_q[AW-1:5] ? goal_q[4:0] : {5{upward_q}};
  wire          ahead      = row_goal > gap_column;
  wire [4:0]    distance   = ahead ? row_goal - gap_column : gap_column - row_goal;
  wire          step_up    = distance == 0 ? upward_q : ahead ^ distance[4];
  wire          arrived    = gap_q == goal_q;
  wire          turns      = state_q == WALK && distance[4] && gap_column == {5{step_up}};
  wire [AW-1:0] neighbour  = step_up ? gap_q + 1'b1 : gap_q - 1'b1;

  // One adder maps a position to its address.
  // The rotation of a row with no entry is not saved, so the free word in such a row is its word 0.
  wire          stashing = state_q == STASH || state_q == RESTORE;
  wire [AW-1:0] position =
      state_q == WALK ? neighbour : state_q == PLAN ? gap_start : stashing ? after_tail : probe_position;
  wire [RW-1:0] its_row  = position[AW-1:5];
  wire          unused   = stashing && position[4:0] == 0 && its_row != head_row;
  wire [4:0]    column   = unused ? 5'd0 : position[4:0] + rotation_q[5*its_row +: 5];
  wire [AW-1:0] address  = {its_row, column};

  // The RAM's port. Data that has just come back is dealt with first, as nothing can hold it.
  wire port_free = back_kind != COPY && !survey_goes;
  wire probes    = port_free && wants_probe;
  wire surveys   = port_free && !wants_probe && wants_survey;
  wire copies    = port_free && state_q == WALK && !arrived && !turns;
  wire settles   = port_free && state_q == WALK && arrived;
  wire stores    = settles && op_q == PUT;
  wire saves     = state_q == SAVE && !full;
  wire unswaps   = state_q == SWAP && swapped_q;
  wire reads_1   = state_q == READ_1 && (drained || !saving_q);

  wire [AW-1:0] back_address   = back_note[AW-1:0];
  wire [RW-1:0] back_row       = back_note[AW-1:5];
  wire [RW-1:0] next_row       = over_rows ? next_try[RW-1:0] : HALF_WAY;
  wire          as_ring        = launched_q[0] || looks_up;
  wire [AW-1:0] sample_address = {its_row, 5'd0};

  always_comb begin
    kind     = NONE;
    note     = probe_index;
    ram_addr = '0;
    if (back_kind == COPY) begin
      ram_addr = 10'(back_address);
    end else if (survey_goes) begin
      kind     = SURVEY;
      note     = {ring_order, back_row, next_try};
      ram_addr = 10'({back_row, next_try});
    end else if (probes) begin
      kind     = state_q == TRY_FIRST ? FIRST : samples ? SAMPLE : PROBE;
      ram_addr = 10'(samples ? sample_address : address);
    end else if (surveys) begin
      kind     = SURVEY;
      note     = {as_ring, survey_row, 5'd0};
      ram_addr = 10'({survey_row, 5'd0});
    end else if (copies) begin
      kind     = COPY;
      note     = {1'b0, gap_address_q};
      ram_addr = 10'(address);
    end else if (stores) begin
      ram_addr = 10'(gap_address_q);
    end else if (state_q == STASH && !full) begin
      kind = COPY;
      note = {1'b0, address};
    end else if (state_q == RESTORE) begin
      kind     = COPY;
      note     = '0;
      ram_addr = 10'(address);
    end else if (state_q == READ_0 || reads_1 || state_q == READ_2) begin
      kind     = WORD;
      note     = (AW + 1)'({state_q == READ_2, reads_1});
      ram_addr = 10'({state_q == READ_2, reads_1});
    end else if (swaps || unswaps) begin
      ram_addr = swaps ? 10'd1 : 10'd2;
    end else if (state_q == FIND_ROW || row_survey_goes) begin
      kind     = ROW_SURVEY;
      note     = {1'b0, next_row, 5'd0};
      ram_addr = 10'(note);
    end else if (state_q == READ_MIDDLE) begin
      kind     = WORD;
      note     = '0;
      ram_addr = 10'({top_row_q ^ HALF_WAY, 5'd0});
    end
  end

  assign ram_we        = back_kind == COPY || stores || saves || swaps || unswaps;
  assign ram_en        = ram_we || kind != NONE;
  assign ram_wdata     = stores ? given_q : saves ? header : unswaps ? m_axis_tdata : ram_rdata;
  assign s_axis_tready = state_q == IDLE && (!m_axis_tvalid || m_axis_tready);
  assign flush_ack     = state_q == ASLEEP;

  always_ff @(posedge clk) begin
    kinds_q <= rst ? '0 : {kinds_q[3*LATENCY-4:0], kind};
    notes_q <= {notes_q[TW*(LATENCY-1)-1:0], pivot, note};
  end

  always_ff @(posedge clk) begin
    if (loads) begin
      unknown_q   <= inner_rows;
      unstarted_q <= inner_rows;
    end
    if (surveys && !looks_up) unstarted_q[survey_row] <= 1'b0;
    if (survey_ends) unknown_q[back_row] <= 1'b0;
  end

  wire [RW-1:0]   turned_row = survey_ends ? back_row : gap_row;
  wire [4:0]      turned_to  =
      survey_ends ? kept + 1'b1 : rotation_q[5*gap_row +: 5] + (step_up ? 5'd31 : 5'd1);
  wire [RW-1:0]   saved_head_row = saved_head[AW-1:5];
  wire [RW-1:0]   saved_tail_row = saved_tail[AW-1:5];

  always_ff @(posedge clk) begin
    if (loads || survey_ends || turns) begin
      for (int row = 0; row < ROWS; row++) begin
        if (loads) begin
          rotation_q[5*row +: 5] <= saved_head_row == RW'(row) ? saved_head_rotation
                                    : saved_tail_row == RW'(row) ? saved_tail_rotation : 5'd0;
        end else if (turned_row == RW'(row)) begin
          rotation_q[5*row +: 5] <= turned_to;
        end
      end
    end
  end

  always_ff @(posedge clk) begin
    low_q  <= low_d;
    high_q <= high_d;
    if (state_q == IDLE) candidate_q <= 1'b0;
    if ((back_exact || looks_up && back_kind == SURVEY) && !below && (!candidate_q || back_key < key_1)) begin
      candidate_q  <= 1'b1;
      m_axis_tdata <= ram_rdata;
    end
    // A look-up leaves a row of unknown rotation to its survey.
    if (surveys && looks_up) begin
      if (wanted_row == low_q[AW-1:5]) low_q <= {low_q[AW:5] + 1'b1, 5'd0};
      else high_q <= {1'b0, wanted_row, 5'd0};
    end
    if (back_kind == WORD && back_note[1:0] == 2'd0) given_q <= ram_rdata;
    if (back_kind == WORD && back_note[1:0] == 2'd1) m_axis_tdata <= ram_rdata;
    tail_side_q <= tail_side;
    if (state_q == IDLE) committed_q <= 1'b0;
    if (state_q == SEARCH && surveys && window_todo == 0) committed_q <= 1'b1;
    if (survey_ends) greatest_q <= kept;
    if (survey_ends && ring_order && (back_row != top_row_q || head_column != 0)) begin
      head_q <= {back_row, head_column};
    end
    if (m_axis_tready) m_axis_tvalid <= 1'b0;
    if (answered) waiting_q <= 1'b0;
    if (probes) waiting_q <= 1'b1;

    case (state_q)
      STASH, READ_0: state_q <= READ_1;
      READ_1: if (reads_1) state_q <= READ_2;
      READ_2: state_q <= COMPARE;
      COMPARE: begin
        swapped_q <= swaps;
        if (loads) begin
          head_q  <= saved_head;
          count_q <= rising ? (AW + 1)'(CAPACITY) : saved_count;
        end
        if (compares) state_q <= SWAP;
      end
      SWAP: state_q <= saving_q ? SAVE : full ? FIND_ROW : RESTORE;
      SAVE: state_q <= ASLEEP;
      RESTORE: state_q <= SETTLE;
      FIND_ROW: state_q <= AWAIT_ROW;
      AWAIT_ROW: begin
        top_row_q <= kept[RW-1:0];
        if (over_rows && tried[0]) state_q <= READ_MIDDLE;
      end
      READ_MIDDLE: state_q <= FIND_HEAD;
      FIND_HEAD: begin
        if (surveys) launched_q <= launched_q + 1'b1;
        if (surveys && launched_q == 2'd3) state_q <= SETTLE;
      end
      SETTLE: if (drained) state_q <= IDLE;
      IDLE: begin
        if (flush_req) begin
          saving_q <= 1'b1;
          state_q  <= STASH;
        end else if (s_axis_tvalid && s_axis_tready) begin
          op_q    <= s_axis_tuser;
          given_q <= s_axis_tdata;
          low_q   <= s_axis_tuser == POP_MAX && !empty ? end_index - 1'b1 : first_index;
          high_q  <= s_axis_tuser == POP_MIN && !empty ? first_index + 1'b1 : end_index;
          state_q <= s_axis_tuser == PUT ? TRY_FIRST : SEARCH;
        end
      end
      TRY_FIRST: state_q <= TRY_LAST;
      TRY_LAST: state_q <= SEARCH;
      SEARCH: if (searching && low_d == high_d) state_q <= PLAN;
      PLAN: begin
        m_axis_tuser  <= found ? HIT : op_q == PUT && full ? FULL : MISS;
        gap_q         <= gap_start;
        goal_q        <= gap_end;
        gap_address_q <= address;
        upward_q      <= removes == tail_side;
        if (!inserts && !removes) begin
          if (drained) state_q <= replaces ? WALK : FINISH;
        end else if (drained && !wants_survey) begin
          count_q <= inserts ? count_q + 1'b1 : count_q - 1'b1;
          if (!tail_side) head_q <= inserts ? head_q - 1'b1 : head_q + 1'b1;
          state_q <= WALK;
        end
      end
      WALK: begin
        if (turns) gap_q <= {gap_row, ~gap_column};
        if (copies) begin
          gap_q         <= neighbour;
          gap_address_q <= address;
        end
        if (settles) state_q <= FINISH;
      end
      FINISH: begin
        if (drained && !end_unknown) begin
          m_axis_tvalid <= 1'b1;
          state_q       <= IDLE;
        end
      end
      default: ;
    endcase

    if (rst) begin
      state_q       <= READ_0;
      saving_q      <= 1'b0;
      launched_q    <= '0;
      waiting_q     <= 1'b0;
      m_axis_tvalid <= 1'b0;
    end
  end
endmodule
