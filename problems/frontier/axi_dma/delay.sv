// Every path is a few gates long. Clock gates stand in for all wide enables, pointers are one-hot, and
// counts are thermometer codes. Bursts are cut at one in two cycles, so that carries have a cycle of
// their own. The price is many flops, and most of the 80 cycles of latency that the floor allows.
module axi_dma #(
  parameter int DATA_BYTES = 4
) (
  input  logic                    clk,
  input  logic                    rst,
  input  logic [31:0]             ring_base,
  input  logic [2:0]              ring_order,
  input  logic [7:0]              tail,
  output logic [7:0]              head,
  output logic                    m_axi_arvalid,
  input  logic                    m_axi_arready,
  output logic                    m_axi_arid,
  output logic [31:0]             m_axi_araddr,
  output logic [7:0]              m_axi_arlen,
  output logic [2:0]              m_axi_arsize,
  output logic [1:0]              m_axi_arburst,
  input  logic                    m_axi_rvalid,
  output logic                    m_axi_rready,
  input  logic                    m_axi_rid,
  input  logic [8*DATA_BYTES-1:0] m_axi_rdata,
  input  logic [1:0]              m_axi_rresp,
  input  logic                    m_axi_rlast,
  output logic                    m_axi_awvalid,
  input  logic                    m_axi_awready,
  output logic                    m_axi_awid,
  output logic [31:0]             m_axi_awaddr,
  output logic [7:0]              m_axi_awlen,
  output logic [2:0]              m_axi_awsize,
  output logic [1:0]              m_axi_awburst,
  output logic                    m_axi_wvalid,
  input  logic                    m_axi_wready,
  output logic [8*DATA_BYTES-1:0] m_axi_wdata,
  output logic [DATA_BYTES-1:0]   m_axi_wstrb,
  output logic                    m_axi_wlast,
  input  logic                    m_axi_bvalid,
  output logic                    m_axi_bready,
  input  logic                    m_axi_bid,
  input  logic [1:0]              m_axi_bresp
);
  localparam int BITS = 8 * DATA_BYTES;
  localparam int LOG  = $clog2(DATA_BYTES);

  assign m_axi_arsize  = 3'(LOG);
  assign m_axi_awsize  = 3'(LOG);
  assign m_axi_arburst = 2'b01;
  assign m_axi_awburst = 2'b01;

  localparam int BEATS = 16 / DATA_BYTES;  // of a descriptor
  localparam int SPAN  = 17 - LOG;         // the bits that count a range's words
  localparam int SLOTS = 4 + 4 * LOG;      // descriptors between their fetch and their first write
  localparam int OPEN  = 12;               // write bursts that await a response
  localparam int WORDS = 32;               // in the buffer

  localparam logic [DATA_BYTES-1:0] ALL_LANES = '1;

  // ---------------------------------------------------------------- Arriving descriptors
  // A field is written in every cycle, until its beat has been taken.
  logic [BEATS-1:0] part_q;  // one-hot
  logic [31:0]      source_q, target_q;
  logic [15:0]      length_q;
  logic             fence_q, fill_q, part_failed_q, fetched_q;
  wire              part_clk, source_clk, target_clk, control_clk;

  wire part_taken = m_axi_rvalid && m_axi_rready && m_axi_rid;

  axi_dma_gate part_gate (.clk, .enable(part_taken || rst), .gated(part_clk));
  axi_dma_gate source_gate (.clk, .enable(part_q[0]), .gated(source_clk));
  axi_dma_gate target_gate (.clk, .enable(part_q[4/DATA_BYTES]), .gated(target_clk));
  axi_dma_gate control_gate (.clk, .enable(part_q[8/DATA_BYTES]), .gated(control_clk));

  always_ff @(posedge part_clk) begin
    part_q        <= rst ? BEATS'(1) : {part_q[BEATS-2:0], part_q[BEATS-1]};
    part_failed_q <= m_axi_rresp[1] || (part_failed_q && !part_q[0]);
  end

  always_ff @(posedge source_clk) source_q <= m_axi_rdata[31:0];
  always_ff @(posedge target_clk) target_q <= m_axi_rdata[BITS-1 -: 32];

  // For each bit of the length in words: whether all lower bits are ones, and whether they are zeros.
  // Each half is prepared as the length arrives.
  logic [SPAN-1:0] half_ones_q, half_zeros_q;
  wire  [SPAN-1:0] half_ones, half_zeros, all_ones, all_zeros;

  assign {half_ones[0], half_zeros[0]} = 2'b11;
  for (genvar i = 1; i < SPAN; i++) begin : prefixes
    localparam int BASE = i > 7 ? 7 : 0;

    assign half_ones[i]  = &m_axi_rdata[LOG+i-1:LOG+BASE];
    assign half_zeros[i] = ~|m_axi_rdata[LOG+i-1:LOG+BASE];
  end

  assign all_ones  = half_ones_q & {{(SPAN - 8){half_ones_q[7]}}, 8'hff};
  assign all_zeros = half_zeros_q & {{(SPAN - 8){half_zeros_q[7]}}, 8'hff};

  always_ff @(posedge control_clk) begin
    {fill_q, fence_q, length_q} <= m_axi_rdata[17:0];
    half_ones_q                 <= half_ones;
    half_zeros_q                <= half_zeros;
  end

  // Two stages, a and b, decode it. A write beat takes its lanes below `turn` from the previous source
  // word. So a copy may have to pop a word before its first beat (it primes), and its last beat may
  // need no new word (it spills).
  logic [31:0]     a_source_q, a_target_q, b_source_q, b_target_q;
  logic [LOG-1:0]  a_turn_q, b_turn_q, b_lane_q;
  logic            a_valid_q, a_empty_q, a_failed_q, a_fence_q, a_fill_q, a_primes_q;
  logic            b_valid_q, b_empty_q, b_failed_q, b_fence_q, b_copies_q, b_primes_q, b_spills_q, b_reads_q;
  wire  [LOG-1:0]  a_lane;
  wire  [SPAN-1:0] b_source_span, b_target_span;

  wire a_copies = !a_empty_q && !a_fill_q;

  axi_dma_span #(.LOG(LOG)) source_span (
    .clk, .offset(source_q[LOG-1:0]), .length(length_q), .ones(all_ones), .zeros(all_zeros),
    .empty(1'b0), .last_lane(), .span(b_source_span)
  );
  axi_dma_span #(.LOG(LOG)) target_span (
    .clk, .offset(target_q[LOG-1:0]), .length(length_q), .ones(all_ones), .zeros(all_zeros),
    .empty(a_empty_q), .last_lane(a_lane), .span(b_target_span)
  );

  always_ff @(posedge clk) begin
    fetched_q  <= !rst && part_taken && m_axi_rlast;

    a_valid_q  <= !rst && fetched_q;
    a_source_q <= source_q;
    a_target_q <= target_q;
    a_empty_q  <= part_failed_q || (all_zeros[SPAN-1] && length_q[LOG-1:0] == '0);
    a_failed_q <= part_failed_q;
    a_fence_q  <= fence_q;
    a_fill_q   <= fill_q;
    a_primes_q <= source_q[LOG-1:0] > target_q[LOG-1:0];
    a_turn_q   <= target_q[LOG-1:0] - source_q[LOG-1:0];

    b_valid_q  <= a_valid_q;
    b_reads_q  <= a_valid_q && a_copies;
    b_source_q <= a_source_q;
    b_target_q <= a_target_q;
    b_empty_q  <= a_empty_q;
    b_failed_q <= a_failed_q;
    b_fence_q  <= a_copies && a_fence_q;
    b_copies_q <= a_copies;
    b_primes_q <= a_copies && a_primes_q;
    b_spills_q <= a_lane < a_turn_q;
    b_turn_q   <= a_turn_q;
    b_lane_q   <= a_lane;
  end

  // ---------------------------------------------------------------- Read requests
  logic [31:LOG]    read_address_q;
  logic [3:0]       read_len_q;
  logic [1:0]       asked_q;  // one and two cycles ago
  logic             behind_q, asks_q, read_step_q, reads_q, fenced_q, unfence_q, slot_freed_q;
  wire  [SLOTS-1:0] slots_used;
  wire  [31:LOG]    read_address;
  wire  [31:4]      fetch_address;
  wire  [7:0]       fetch_count;
  wire  [3:0]       read_len;
  wire              read_valid, read_is_first, read_fence, read_clk, ar_clk;

  wire ar_free    = !m_axi_arvalid || m_axi_arready;
  wire ask        = asks_q && ar_free;
  wire rests      = asked_q[0] || (BEATS > 2 && asked_q[1]);
  wire read_stays = reads_q && (asks_q || !ar_free);
  wire read_waits = read_is_first && read_fence;

  axi_dma_ring fetch_ring (
    .clk, .rst, .ring_base, .ring_order, .step(ask), .count(fetch_count), .address(fetch_address)
  );
  axi_dma_level #(.DEPTH(SLOTS)) slots (.clk, .rst, .up(asked_q[0]), .down(slot_freed_q), .level(slots_used));
  axi_dma_bursts #(.LOG(LOG), .DEPTH(SLOTS), .TAG(1)) read_bursts (
    .clk, .rst, .push(b_reads_q), .start(b_source_q[31:LOG]), .span(b_source_span), .tag_in(b_fence_q),
    .step(read_step_q), .step_clk(read_clk), .valid(read_valid), .address(read_address), .len(read_len),
    .is_first(read_is_first), .is_last(), .tag(read_fence)
  );
  axi_dma_gate ar_gate (.clk, .enable(ar_free), .gated(ar_clk));

  always_ff @(posedge clk) begin
    behind_q      <= !rst && fetch_count != tail;
    asked_q       <= {asked_q[0], ask && !rst};
    asks_q        <= !rst && (asks_q ? !ar_free : behind_q && !rests && !slots_used[SLOTS-1]);
    read_step_q   <= !rst && !read_step_q && !read_stays && !fenced_q;
    reads_q       <= !rst && (read_stays || unfence_q || (read_step_q && read_valid && !read_waits));
    fenced_q      <= !rst && ((fenced_q && !reads_q) || (read_step_q && read_valid && read_waits));
    m_axi_arvalid <= !rst && (!ar_free || asks_q || reads_q);
  end

  always_ff @(posedge read_clk) begin
    read_address_q <= read_address;
    read_len_q     <= read_len;
  end

  always_ff @(posedge ar_clk) begin
    m_axi_arid   <= asks_q;
    m_axi_araddr <= asks_q ? {fetch_address, 4'd0} : {read_address_q, LOG'(0)};
    m_axi_arlen  <= asks_q ? 8'(BEATS - 1) : {4'd0, read_len_q};
  end

  // ---------------------------------------------------------------- The buffer of source words
  // The next free row is written in every cycle. Each of four banks has a read register of its own.
  localparam int BANK = WORDS / 4;
  localparam int HALF = BITS / 2;

  logic [BITS:0]    arrived_q;
  logic [WORDS-1:0] in_q, out_q, upper_out_q;  // one-hot; each half of a word has its own read pointer
  logic             pushed_q, popped_q, s_pops_q;
  wire  [WORDS-1:0] held;
  wire  [5:0]       received;
  wire              push_clk, pop_clk, w_clk;

  wire push   = m_axi_rvalid && m_axi_rready && !m_axi_rid;
  wire w_free = !m_axi_wvalid || m_axi_wready;
  wire pop    = s_pops_q && w_free;

  axi_dma_level #(.DEPTH(WORDS)) words (.clk, .rst, .up(pushed_q), .down(popped_q), .level(held));
  axi_dma_count #(.WIDTH(6)) arrivals (.clk, .rst, .step(push), .count(received));
  axi_dma_gate push_gate (.clk, .enable(pushed_q || rst), .gated(push_clk));
  axi_dma_gate pop_gate (.clk, .enable(pop || rst), .gated(pop_clk));
  axi_dma_gate w_gate (.clk, .enable(w_free || rst), .gated(w_clk));

  for (genvar i = 0; i < 4; i++) begin : banks
    logic [BITS:0] word_q;
    wire  [BITS:0] word;

    axi_dma_store #(.WIDTH(HALF), .DEPTH(BANK)) lower (
      .clk, .write(in_q[i*BANK +: BANK]), .in(arrived_q[HALF-1:0]),
      .read(out_q[i*BANK +: BANK]), .out(word[HALF-1:0])
    );
    axi_dma_store #(.WIDTH(HALF + 1), .DEPTH(BANK)) upper (
      .clk, .write(in_q[i*BANK +: BANK]), .in(arrived_q[BITS:HALF]),
      .read(upper_out_q[i*BANK +: BANK]), .out(word[BITS:HALF])
    );
    always_ff @(posedge w_clk) word_q <= word;
  end

  always_ff @(posedge clk) begin
    arrived_q    <= {m_axi_rresp[1], m_axi_rdata};
    pushed_q     <= !rst && push;
    popped_q     <= !rst && pop;
    m_axi_rready <= !held[WORDS-4];  // two more words may arrive, and one row stays free
  end

  always_ff @(posedge push_clk) in_q <= rst ? WORDS'(1) : {in_q[WORDS-2:0], in_q[WORDS-1]};

  always_ff @(posedge pop_clk) begin
    out_q       <= rst ? WORDS'(1) : {out_q[WORDS-2:0], out_q[WORDS-1]};
    upper_out_q <= rst ? WORDS'(1) : {upper_out_q[WORDS-2:0], upper_out_q[WORDS-1]};
  end

  // ---------------------------------------------------------------- Write bursts
  // Three stages move in step, at most every other cycle. In stage n a burst counts the words that it
  // needs, in stage h it is held until they have come, and in stage c it is a candidate for the channels.
  // An empty descriptor is one burst that is never sent.
  localparam int SHAPE = 10 + 3 * LOG;  // the fields that these stages only pass on

  logic [31:LOG]    n_address_q, h_address_q, c_address_q;
  logic [SHAPE-1:0] n_shape_q, h_shape_q, c_shape_q;
  logic [3:0]       n_len_q, h_len_q, c_len_q;
  logic [5:0]       claimed_q;  // the source words that the bursts up to stage h need
  logic [5:2]       fours_q;    // that sum with the upper bits of stage n's need
  logic [2:0]       need_q;     // and the rest of its need
  logic [15:0]      c_more_q;  // thermometer code: the steps after the first
  logic             n_valid_q, n_first_q, n_last_q, n_copies_q, n_primes_q, n_spills_q, n_fence_q;
  logic             h_valid_q, h_first_q, h_last_q, h_copies_q, h_primes_q, h_spills_q, h_fence_q;
  logic             c_valid_q, c_first_q, c_last_q, c_copies_q, c_primes_q, c_spills_q, c_pops_q;
  logic             has_data_q, opened_q, closed_q, unfenced_q, busy_q;
  logic             reports_q, sends_q;  // a status is next, and the inverse, which shares its load
  wire  [OPEN-1:0]  open_bursts;
  wire  [31:LOG]    write_address;
  wire  [SHAPE-1:0] write_shape;
  wire  [3:0]       write_len;
  wire  [7:0]       c_byte;
  wire  [LOG-1:0]   c_to, c_lane, c_turn;
  wire              write_valid, write_is_first, write_is_last, write_copies, write_primes, write_spills, write_fence;
  wire              c_empty, c_failed, write_clk;

  wire [SHAPE-1:0] b_shape = {b_empty_q, b_failed_q, b_source_q[7:0], b_target_q[LOG-1:0], b_lane_q, b_turn_q};
  assign {c_empty, c_failed, c_byte, c_to, c_lane, c_turn} = c_shape_q;

  wire        aw_free    = !m_axi_awvalid || m_axi_awready;
  wire        may_start  = aw_free && !busy_q;
  wire        starts     = may_start && w_free;
  wire        write_step = has_data_q && !c_valid_q;
  wire [15:0] h_more     = ~(16'hffff << h_len_q);

  wire [5:0] spare        = received - claimed_q;
  wire [5:0] claimed      = {fours_q, claimed_q[1:0]} + {3'd0, need_q};
  wire [1:0] n_beyond_len = {n_primes_q && !n_spills_q, n_primes_q == n_spills_q};  // 1 + primes - spills

  axi_dma_bursts #(.LOG(LOG), .DEPTH(SLOTS), .TAG(SHAPE + 4)) write_bursts (
    .clk, .rst, .push(b_valid_q), .start(b_target_q[31:LOG]), .span(b_target_span),
    .tag_in({b_copies_q, b_primes_q, b_spills_q, b_fence_q, b_shape}),
    .step(write_step), .step_clk(write_clk), .valid(write_valid), .address(write_address), .len(write_len),
    .is_first(write_is_first), .is_last(write_is_last),
    .tag({write_copies, write_primes, write_spills, write_fence, write_shape})
  );
  axi_dma_level #(.DEPTH(OPEN)) opens (.clk, .rst, .up(opened_q), .down(closed_q), .level(open_bursts));

  always_ff @(posedge write_clk) begin
    n_valid_q   <= !rst && write_valid;
    n_copies_q  <= !rst && write_valid && write_copies;
    n_fence_q   <= !rst && write_valid && write_is_first && write_fence;
    n_first_q   <= write_is_first;
    n_last_q    <= write_is_last;
    n_primes_q  <= write_is_first && write_primes;
    n_spills_q  <= write_is_last && write_spills;
    n_address_q <= write_address;
    n_len_q     <= write_len;
    n_shape_q   <= write_shape;

    claimed_q   <= {claimed[5:2], rst ? 2'd0 : claimed[1:0]};  // the rest is reset through `fours_q`
    h_valid_q   <= n_valid_q;
    h_copies_q  <= n_copies_q;
    h_fence_q   <= n_fence_q;
    h_first_q   <= n_first_q;
    h_last_q    <= n_last_q;
    h_primes_q  <= n_primes_q;
    h_spills_q  <= n_spills_q;
    h_address_q <= n_address_q;
    h_len_q     <= n_len_q;
    h_shape_q   <= n_shape_q;

    c_more_q    <= h_primes_q ? {h_more[14:0], 1'b1} : h_more;
    c_pops_q    <= h_copies_q && (h_primes_q || !h_spills_q || h_more[0]);
    c_copies_q  <= h_copies_q;
    c_first_q   <= h_first_q;
    c_last_q    <= h_last_q;
    c_primes_q  <= h_primes_q;
    c_spills_q  <= h_spills_q;
    c_address_q <= h_address_q;
    c_len_q     <= h_len_q;
    c_shape_q   <= h_shape_q;
  end

  // A FENCE is lifted, once, when its first write burst is held and no earlier one is open.
  wire unfence = fenced_q && h_fence_q && !unfenced_q && !opened_q && !open_bursts[0];

  always_ff @(posedge clk) begin
    fours_q      <= rst ? '0 : claimed_q[5:2] + {2'd0, n_copies_q ? n_len_q[3:2] : 2'd0};
    need_q       <= n_copies_q && !rst ? {1'b0, n_len_q[1:0]} + {1'b0, n_beyond_len} : '0;
    has_data_q   <= !rst && !write_step && !spare[5] && !open_bursts[OPEN-2];
    c_valid_q    <= !rst && (c_valid_q ? !starts || reports_q : has_data_q && h_valid_q);
    opened_q     <= write_step && h_valid_q;
    slot_freed_q <= write_step && h_valid_q && h_first_q;
    unfence_q    <= unfence;
    unfenced_q   <= !rst && !write_step && (unfenced_q || unfence);
  end

  // ---------------------------------------------------------------- Write addresses
  logic [18:0] status_q;
  logic        reported_q;
  wire  [31:4] report_address;
  wire         aw_clk;

  axi_dma_ring report_ring (
    .clk, .rst, .ring_base, .ring_order, .step(reported_q), .count(), .address(report_address)
  );
  axi_dma_gate aw_gate (.clk, .enable(aw_free), .gated(aw_clk));

  always_ff @(posedge clk) begin
    m_axi_awvalid <= !rst && (!aw_free || (w_free && !busy_q && (reports_q || (c_valid_q && !c_empty))));
    reported_q    <= starts && reports_q;
  end

  always_ff @(posedge aw_clk) begin
    m_axi_awid   <= reports_q;
    m_axi_awaddr <= sends_q ? {c_address_q, LOG'(0)} : {report_address, 4'(16 - DATA_BYTES)};
    m_axi_awlen  <= reports_q ? 8'd0 : {4'd0, c_len_q};
  end

  // ---------------------------------------------------------------- Write data
  // Stage s steps through a burst and reads the banks, stage m merges them, and stage t turns the lanes.
  // All stop together while a beat waits.
  logic [15:1]           more_q;
  logic [18:0]           s_report_q;
  logic [7:0]            s_byte_q;
  logic [BITS-1:0]       m_constant_q, t_word_q;
  logic [BITS-1:8]       previous_q;
  logic [DATA_BYTES-1:0] m_lanes_q, t_lanes_q, t_status_lanes_q, t_turn_q, t_new_lanes_q;
  logic [LOG-1:0]        s_to_q, s_lane_q, s_turn_q, m_turn_q;
  logic [3:0]            m_note_q, t_note_q;  // ends a burst, ends a descriptor, is empty, fetch failed
  logic                  s_data_q, s_status_q, s_primes_q, s_first_q, s_last_q, s_copies_q, s_spills_q;
  logic                  s_empty_q, s_failed_q;
  logic                  m_valid_q, m_status_q, m_last_q, m_pops_q, m_copies_q;
  logic                  t_valid_q, t_last_q, t_pops_q, t_failed_q, failed_q;
  wire                   start_clk, previous_clk;

  wire                  starts_data = may_start && c_valid_q && !reports_q;
  wire                  s_beat      = s_data_q && !s_primes_q && !s_empty_q;
  wire                  s_ends      = s_data_q && !busy_q;
  wire [DATA_BYTES-1:0] from_first  = s_first_q ? ALL_LANES << s_to_q : ALL_LANES;
  wire [DATA_BYTES-1:0] to_last     = s_last_q && !busy_q ? ALL_LANES >> ~s_lane_q : ALL_LANES;
  wire [BITS:0]         m_word      = (banks[0].word_q | banks[1].word_q) | (banks[2].word_q | banks[3].word_q);
  wire [DATA_BYTES-1:0] t_lanes     = failed_q ? '0 : t_failed_q ? t_lanes_q & ~t_new_lanes_q : t_lanes_q;
  wire [2*BITS-1:8]     t_pair      = {t_word_q, previous_q};

  function automatic logic [BITS-1:0] turned(input logic [2*BITS-1:8] pair, input logic [DATA_BYTES-1:0] turn);
    turned = '0;
    for (int i = 0; i < DATA_BYTES; i++) turned = turned | (turn[i] ? pair[BITS-8*i +: BITS] : '0);
  endfunction

  axi_dma_gate start_gate (.clk, .enable(w_free && !busy_q), .gated(start_clk));
  axi_dma_gate previous_gate (.clk, .enable(w_free && t_pops_q), .gated(previous_clk));

  always_ff @(posedge previous_clk) previous_q <= t_word_q[BITS-1:8];

  always_ff @(posedge start_clk) begin
    s_report_q   <= status_q;
    s_byte_q     <= c_byte;
    s_copies_q   <= !reports_q && c_copies_q;
    s_spills_q   <= c_spills_q;
    s_last_q     <= c_last_q;
    s_empty_q    <= c_empty;
    s_failed_q   <= c_failed;
    s_to_q       <= c_to;
    s_lane_q     <= c_lane;
    s_turn_q     <= c_turn;
  end

  always_ff @(posedge w_clk) begin
    busy_q           <= !rst && (busy_q ? more_q[1] : starts_data && c_more_q[0]);
    more_q           <= busy_q ? more_q >> 1 : c_more_q[15:1];
    s_data_q         <= !rst && (busy_q || starts_data);
    s_status_q       <= !rst && may_start && reports_q;
    s_pops_q         <= !rst && (busy_q ? s_copies_q && (more_q[1] || !s_spills_q) : starts_data && c_pops_q);
    s_primes_q       <= !busy_q && c_primes_q;
    s_first_q        <= busy_q ? s_primes_q : c_first_q;

    m_valid_q        <= !rst && (s_beat || s_status_q);
    m_status_q       <= s_status_q;
    m_last_q         <= !busy_q;
    m_pops_q         <= !rst && s_pops_q;
    m_copies_q       <= s_copies_q;
    m_constant_q     <= s_status_q ? {(DATA_BYTES / 4){1'b1, 12'd0, s_report_q}} : {DATA_BYTES{s_byte_q}};
    m_lanes_q        <= s_beat && !rst ? from_first & to_last : '0;
    m_turn_q         <= s_copies_q ? s_turn_q : '0;
    m_note_q         <= {!rst && s_ends, !rst && s_ends && s_last_q, s_empty_q, s_failed_q};

    t_valid_q        <= m_valid_q;
    t_last_q         <= m_last_q;
    t_pops_q         <= m_pops_q;
    t_word_q         <= m_copies_q ? m_word[BITS-1:0] : m_constant_q;
    t_failed_q       <= m_pops_q && m_word[BITS];
    t_lanes_q        <= m_lanes_q;
    t_status_lanes_q <= m_status_q ? ALL_LANES << (DATA_BYTES - 4) : '0;
    t_new_lanes_q    <= ALL_LANES << m_turn_q;
    t_turn_q         <= DATA_BYTES'(1) << m_turn_q;
    t_note_q         <= m_note_q;

    failed_q         <= !rst && !t_note_q[2] && (failed_q || t_failed_q);
    m_axi_wvalid     <= !rst && t_valid_q;
    m_axi_wlast      <= t_last_q;
    m_axi_wstrb      <= t_lanes | t_status_lanes_q;
    m_axi_wdata      <= turned(t_pair, t_turn_q);
  end

  // ---------------------------------------------------------------- Counting the bytes
  // Four stages: the strobes, their number, the low bits of the sum, and the rest. Each burst leaves a note.
  logic [DATA_BYTES-1:0] strobes_q;
  logic [LOG:0]          ones_q, low_q, noted_low_q;
  logic [1:0]            middle_q;
  logic [15:LOG+3]       high_q;
  logic [4:0]            note1_q, note2_q, note3_q, note4_q;  // as above, and then: a read failed
  logic                  carry_q, restart_low_q, restart_high_q;
  wire  [15:LOG+3]       next_high;

  function automatic logic [LOG:0] ones(input logic [DATA_BYTES-1:0] bits);
    ones = '0;
    for (int i = 0; i < DATA_BYTES; i++) ones = ones + (LOG + 1)'(bits[i]);
  endfunction

  wire high_clk;

  axi_dma_next #(.WIDTH(13 - LOG), .GROUP(6)) high_next (.clk, .value(high_q), .enable(1'b1), .next(next_high));
  axi_dma_gate high_gate (.clk, .enable(restart_high_q || (carry_q && &middle_q)), .gated(high_clk));

  always_ff @(posedge clk) begin
    strobes_q        <= w_free && !rst ? t_lanes : '0;
    note1_q          <= {w_free && !rst ? t_note_q[3:2] : 2'b00, t_note_q[1:0], failed_q || t_failed_q};
    ones_q           <= ones(strobes_q);
    note2_q          <= note1_q;
    {carry_q, low_q} <= restart_low_q ? {1'b0, ones_q} : {1'b0, low_q} + {1'b0, ones_q};
    restart_low_q    <= rst || note2_q[3];
    note3_q          <= {!rst && note2_q[4], note2_q[3:0]};
    noted_low_q      <= low_q;
    middle_q         <= restart_high_q ? '0 : middle_q + {1'b0, carry_q};
    restart_high_q   <= restart_low_q;
    note4_q          <= note3_q;
  end

  always_ff @(posedge high_clk) high_q <= restart_high_q ? '0 : next_high;

  // ---------------------------------------------------------------- Write responses
  // Responses are queued, and then matched with the notes.
  logic       answered_q, answer_failed_q, finished_q, burst_failed_q, has_status_q;
  wire [15:0] note_count;
  wire        note_valid, note_is_last, note_empty, note_fetch_failed, note_read_failed, answer_valid, answer_failed;
  wire        status_clk;

  wire closes       = note_valid && (note_empty || answer_valid) && !has_status_q;
  wire write_failed = burst_failed_q || (!note_empty && answer_failed);
  wire has_status   = (closes && note_is_last) || (has_status_q && !(starts && reports_q));

  // A status goes first, except in a candidate's first cycle, which that stage can't make up for.
  wire reports = !rst && has_status && !(write_step && h_valid_q);

  axi_dma_queue #(.WIDTH(20), .DEPTH(OPEN)) notes (
    .clk, .rst, .push(note4_q[4]), .in({note4_q[3:0], high_q, middle_q, noted_low_q}),
    .take((note_empty || answer_valid) && !has_status_q), .valid(note_valid),
    .out({note_is_last, note_empty, note_fetch_failed, note_read_failed, note_count})
  );
  axi_dma_queue #(.WIDTH(1), .DEPTH(OPEN)) answers (
    .clk, .rst, .push(answered_q), .in(answer_failed_q),
    .take(note_valid && !note_empty && !has_status_q), .valid(answer_valid), .out(answer_failed)
  );
  axi_dma_gate status_gate (.clk, .enable(!has_status_q), .gated(status_clk));
  axi_dma_count #(.WIDTH(8)) finishes (.clk, .rst, .step(finished_q), .count(head));

  assign m_axi_bready = 1'b1;

  always_ff @(posedge clk) begin
    answered_q      <= !rst && m_axi_bvalid && !m_axi_bid;
    finished_q      <= !rst && m_axi_bvalid && m_axi_bid;
    answer_failed_q <= m_axi_bresp[1];
    closed_q        <= closes;
    burst_failed_q  <= !rst && (closes ? write_failed && !note_is_last : burst_failed_q);
    has_status_q    <= !rst && has_status;
    reports_q       <= reports;
    sends_q         <= !reports;
  end

  always_ff @(posedge status_clk) status_q <= {note_fetch_failed, write_failed, note_read_failed, note_count};
endmodule

// The number of words that a range has after its first, two cycles later. `last_lane` comes after one
// cycle, and so does the input `empty`.
module axi_dma_span #(
  parameter int LOG = 2
) (
  input  logic            clk,
  input  logic [LOG-1:0]  offset,
  input  logic [15:0]     length,
  input  logic [16-LOG:0] ones,   // the bits that flip if a word is added to the length
  input  logic [16-LOG:0] zeros,  // and if one is taken away
  input  logic            empty,
  output logic [LOG-1:0]  last_lane,
  output logic [16-LOG:0] span
);
  localparam int SPAN = 17 - LOG;

  logic [SPAN-1:0] whole_q, ones_q, zeros_q;
  logic            up_q, down_q;

  wire [SPAN-1:0] whole = {1'b0, length[15:LOG]};
  wire [LOG:0]    rest  = {1'b0, length[LOG-1:0]} + {1'b0, offset};

  always_ff @(posedge clk) begin
    whole_q   <= whole;
    ones_q    <= ones;
    zeros_q   <= zeros;
    up_q      <= rest[LOG] && rest[LOG-1:0] != '0;
    down_q    <= length[LOG-1:0] == '0 && offset == '0;
    last_lane <= rest[LOG-1:0] - 1'b1;
    span      <= empty ? '0 : whole_q ^ ((up_q ? ones_q : '0) | (down_q ? zeros_q : '0));
  end
endmodule

// Queues ranges and cuts them into bursts. Each burst starts one block of 16 words after the one before:
// at the same word of its block as the first did or, once a page has been crossed, at word 0.
// Steps are at least two cycles apart, and the outputs hold in the cycle of a step.
module axi_dma_bursts #(
  parameter int LOG   = 2,
  parameter int DEPTH = 2,
  parameter int TAG   = 1
) (
  input  logic            clk,
  input  logic            rst,
  input  logic            push,
  input  logic [31:LOG]   start,
  input  logic [16-LOG:0] span,
  input  logic [TAG-1:0]  tag_in,
  input  logic            step,
  output logic            step_clk,
  output logic            valid,
  output logic [31:LOG]   address,
  output logic [3:0]      len,
  output logic            is_first,
  output logic            is_last,
  output logic [TAG-1:0]  tag
);
  localparam int LOW  = LOG + 4;
  localparam int FULL = 13 - LOG;

  logic [31:LOW]   block_q;
  logic [FULL-1:0] full_q;       // inverted: the number of bursts of 16 words before the last
  logic [3:0]      word_q, last_len_q;
  logic [3:0]      last_word_q;  // their sum: the word of its block at which the range ends
  logic            midway_q;     // that sum's carry into bit 2
  logic            straddles_q;  // and out of it: the last burst would lie in two blocks
  logic            page_ends_q;
  logic            goes_on_q;    // the inverse of `is_last`, which shares its load

  // Whether the upper bits of `full_q`, and of the block within its page, are all ones. After a step
  // that changes those, the answer may be stale, since the lower bits are then zeros.
  logic near_q, was_near_q, late_q, was_late_q;

  wire  [31:LOW]   new_block, next_block;
  wire  [FULL-1:0] new_full, next_full;
  wire  [TAG-1:0]  new_tag;
  wire  [3:0]      new_word, new_len;
  wire             new_valid, load_clk;

  wire       page_ends = late_q && &block_q[LOW+1:LOW];
  wire       extra     = page_ends && straddles_q;  // the page's end makes one more burst
  wire       ends      = near_q && &full_q[3:0] && !extra;
  wire [4:0] new_end   = {1'b0, new_word} + {1'b0, new_len};
  wire [2:0] new_low   = {1'b0, new_word[1:0]} + {1'b0, new_len[1:0]};

  axi_dma_queue #(.WIDTH(49 - 2 * LOG + TAG), .DEPTH(DEPTH)) ranges (
    .clk, .rst, .push, .in({start, span, tag_in}), .take(step && is_last), .valid(new_valid),
    .out({new_block, new_word, new_full, new_len, new_tag})
  );
  axi_dma_next #(.WIDTH(32 - LOW)) block_next (.clk, .value(block_q), .enable(1'b1), .next(next_block));
  axi_dma_next #(.WIDTH(FULL), .GROUP(6)) full_next (.clk, .value(full_q), .enable(!extra), .next(next_full));
  axi_dma_gate step_gate (.clk, .enable(step || rst), .gated(step_clk));
  axi_dma_gate load_gate (.clk, .enable(step && is_last), .gated(load_clk));

  assign address = {block_q, word_q};
  assign len     = is_last ? last_len_q : page_ends_q ? ~word_q : 4'd15;

  always_ff @(posedge clk) begin
    is_last     <= !valid || ends;
    goes_on_q   <= valid && !ends;
    page_ends_q <= page_ends;
    was_near_q  <= &full_q[FULL-1:4];
    was_late_q  <= &block_q[11:LOW+2];
    last_word_q <= {word_q[3:2] + last_len_q[3:2] + {1'b0, midway_q}, word_q[1:0] + last_len_q[1:0]};
  end

  always_ff @(posedge step_clk) begin
    valid       <= !rst && (new_valid || !is_last);
    is_first    <= is_last;
    block_q     <= goes_on_q ? next_block : new_block;
    full_q      <= is_last ? ~new_full : next_full;
    near_q      <= is_last ? new_full[FULL-1:4] == '0 : was_near_q;
    late_q      <= is_last ? &new_block[11:LOW+2] : was_late_q;
    word_q      <= is_last ? new_word : page_ends_q ? 4'd0 : word_q;
    last_len_q  <= is_last ? new_len : page_ends_q ? last_word_q : last_len_q;
    midway_q    <= is_last ? new_low[2] : midway_q && !page_ends_q;
    straddles_q <= is_last ? new_end[4] : straddles_q && !page_ends_q;
  end

  always_ff @(posedge load_clk) tag <= new_tag;
endmodule

// Walks round the ring of descriptors. Steps are at least two cycles apart.
module axi_dma_ring (
  input  logic        clk,
  input  logic        rst,
  input  logic [31:0] ring_base,
  input  logic [2:0]  ring_order,
  input  logic        step,
  output logic [7:0]  count,
  output logic [31:4] address
);
  logic [6:0]  unused_q;  // the bits of the count that are above the ring's size
  logic        wraps_q;
  wire  [7:0]  next_count;
  wire  [31:4] next_address;
  wire         step_clk;

  axi_dma_next #(.WIDTH(8)) count_next (.clk, .value(count), .enable(1'b1), .next(next_count));
  axi_dma_next #(.WIDTH(28)) address_next (.clk, .value(address), .enable(1'b1), .next(next_address));
  axi_dma_gate step_gate (.clk, .enable(step || rst), .gated(step_clk));

  always_ff @(posedge clk) begin
    unused_q <= 7'h7f << ring_order;
    wraps_q  <= rst || &(count[6:0] | unused_q);
  end

  always_ff @(posedge step_clk) begin
    count   <= rst ? '0 : next_count;
    address <= wraps_q ? ring_base[31:4] : next_address;
  end
endmodule

// A counter that may step in every cycle. Its upper bits have four cycles to prepare their carries.
module axi_dma_count #(
  parameter int WIDTH = 3
) (
  input  logic             clk,
  input  logic             rst,
  input  logic             step,
  output logic [WIDTH-1:0] count
);
  wire [WIDTH-1:2] next_upper;
  wire             step_clk;

  axi_dma_next #(.WIDTH(WIDTH - 2)) upper_next (.clk, .value(count[WIDTH-1:2]), .enable(1'b1), .next(next_upper));
  axi_dma_gate step_gate (.clk, .enable(step || rst), .gated(step_clk));

  always_ff @(posedge step_clk) count <= rst ? '0 : {&count[1:0] ? next_upper : count[WIDTH-1:2], count[1:0] + 2'd1};
endmodule

// `value` + `enable`, from the cycle after they last changed. It registers the carries into and within each of
// at most three groups.
module axi_dma_next #(
  parameter int WIDTH = 2,
  parameter int GROUP = 8
) (
  input  logic             clk,
  input  logic [WIDTH-1:0] value,
  input  logic             enable,
  output logic [WIDTH-1:0] next
);
  logic [WIDTH-1:0] into_q, within_q;
  wire  [WIDTH-1:0] into_d, within_d;

  for (genvar i = 0; i < WIDTH; i++) begin : carries
    localparam int BASE = i < 2 * GROUP ? i - i % GROUP : 2 * GROUP;

    if (BASE == 0) assign into_d[i] = enable;
    else assign into_d[i] = enable && &value[BASE-1:0];
    if (i == BASE) assign within_d[i] = 1'b1;
    else assign within_d[i] = &value[i-1:BASE];
  end

  always_ff @(posedge clk) begin
    into_q   <= into_d;
    within_q <= within_d;
  end

  assign next = value ^ (into_q & within_q);
endmodule

// A FIFO with a registered output, which can be taken every other cycle. The sender keeps it to DEPTH entries
// with the output's, so one row is always free, and that row is written in every cycle.
module axi_dma_queue #(
  parameter int WIDTH = 1,
  parameter int DEPTH = 2
) (
  input  logic             clk,
  input  logic             rst,
  input  logic             push,
  input  logic [WIDTH-1:0] in,
  input  logic             take,
  output logic             valid,
  output logic [WIDTH-1:0] out
);
  localparam int SLICE = 9;  // the bits that share a read pointer

  logic [DEPTH-1:0] in_q;  // one-hot
  logic             loads_q;
  wire  [DEPTH-1:0] held;
  wire  [WIDTH-1:0] oldest;
  wire              push_clk, load_clk;

  for (genvar i = 0; i < WIDTH; i += SLICE) begin : slices
    localparam int BITS = WIDTH - i < SLICE ? WIDTH - i : SLICE;

    logic [DEPTH-1:0] out_q;

    axi_dma_store #(.WIDTH(BITS), .DEPTH(DEPTH)) store (
      .clk, .write(in_q), .in(in[i +: BITS]), .read(out_q), .out(oldest[i +: BITS])
    );
    always_ff @(posedge load_clk) out_q <= rst ? DEPTH'(1) : {out_q[DEPTH-2:0], out_q[DEPTH-1]};
  end

  axi_dma_level #(.DEPTH(DEPTH)) rows (.clk, .rst, .up(push), .down(loads_q), .level(held));
  axi_dma_gate push_gate (.clk, .enable(push || rst), .gated(push_clk));
  axi_dma_gate load_gate (.clk, .enable(loads_q || rst), .gated(load_clk));

  always_ff @(posedge clk) begin
    loads_q <= !rst && !loads_q && (held[0] || push) && (!valid || take);
    valid   <= !rst && (loads_q || (valid && !take));
  end

  always_ff @(posedge push_clk) in_q <= rst ? DEPTH'(1) : {in_q[DEPTH-2:0], in_q[DEPTH-1]};
  always_ff @(posedge load_clk) out <= oldest;
endmodule

// Rows of flops with one-hot selects, read through a balanced tree.
module axi_dma_store #(
  parameter int WIDTH = 1,
  parameter int DEPTH = 2
) (
  input  logic             clk,
  input  logic [DEPTH-1:0] write,
  input  logic [WIDTH-1:0] in,
  input  logic [DEPTH-1:0] read,
  output logic [WIDTH-1:0] out
);
  for (genvar i = 1; i < 2 * DEPTH; i++) begin : nodes
    wire [WIDTH-1:0] value;

    if (i < DEPTH) begin : branch
      assign value = nodes[2*i].value | nodes[2*i+1].value;
    end else begin : leaf
      logic [WIDTH-1:0] row_q;
      wire              row_clk;

      axi_dma_gate row_gate (.clk, .enable(write[i-DEPTH]), .gated(row_clk));
      always_ff @(posedge row_clk) row_q <= in;
      assign value = read[i-DEPTH] ? row_q : '0;
    end
  end

  assign out = nodes[1].value;
endmodule

// An up and down counter in thermometer code: bit i says that the count is above i.
module axi_dma_level #(
  parameter int DEPTH = 2
) (
  input  logic             clk,
  input  logic             rst,
  input  logic             up,
  input  logic             down,
  output logic [DEPTH-1:0] level
);
  wire change_clk;

  axi_dma_gate change_gate (.clk, .enable(up != down || rst), .gated(change_clk));

  always_ff @(posedge change_clk) level <= rst ? '0 : (level >> 1) | (up ? {level[DEPTH-2:0], 1'b1} : '0);
endmodule

module axi_dma_gate (
  input  logic clk,
  input  logic enable,
  output logic gated
);
  logic enable_l;

  always_latch if (!clk) enable_l = enable;
  assign gated = clk & enable_l;
endmodule
