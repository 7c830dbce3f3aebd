// One-hot pointers, with `full` and `empty` kept in flops, so that nothing is counted or decoded.
// Clock gates replace the bytes' enables. It takes many more flops.
module packet_fifo (
  input  logic       clk,
  input  logic       rst,
  input  logic       write,
  input  logic [7:0] write_data,
  input  logic       commit,
  input  logic       drop,
  input  logic       read,
  output logic       full,
  output logic       empty,
  output logic [7:0] read_data,
  output logic       read_last,
  output logic       lost
);
  function automatic logic [7:0] next(input logic [7:0] p);
    next = {p[6:0], p[7]};
  endfunction

  logic [71:0] slots;
  logic [7:0]  write_q, commit_q, read_q, written;
  logic        spoiled_q, some_q, accepts_q, room_q, ready_q;
  logic        spoiled, store, pop, publish, discard, one_free, one_left, full_d, empty_d,
      spoiled_d;
  logic        commits;

  assign spoiled = spoiled_q || write && full;
  assign lost    = commit && !drop && spoiled;
  assign store   = write && accepts_q;
  assign pop     = read && ready_q;
  assign publish = commit && !drop && (accepts_q || !write && !spoiled_q);
  assign discard = drop || commit && spoiled;
  assign written = write ? next(write_q) : write_q;

  // `some_q` says that the open packet has bytes.
  assign one_free  = |(next(write_q) & read_q);
  assign one_left  = |(next(read_q) & commit_q);
  assign commits   = publish && (some_q || write && room_q);
  assign full_d    = !rst && !read && full && !(discard && some_q)
      || !rst && full && empty && !discard
                   || (!rst && !pop && store && !drop) && one_free;
  assign empty_d   = (rst || empty && !commits) || (read && !commits) && one_left;
  assign spoiled_d = !rst && spoiled && !commit && !drop;

  // The next free slot may take any data: it counts only once the pointer has moved on. It marks
  // the start of a packet, and the reader looks one slot ahead.
  for (genvar i = 0; i < 8; i++) begin : g_slot
    logic [8:0] slot_q;

    logic slot_en_l, slot_clk;
    always_latch if (!clk) slot_en_l = write_q[i] && room_q;
    assign slot_clk = clk & slot_en_l;
    always_ff @(posedge slot_clk) slot_q <= {!some_q, write_data};
    assign {slots[9*((i+7)%8)+8], slots[9*i+:8]} = slot_q;
  end

  // The read port has a pointer of its own, active low.
  logic [8:0] oldest;
  logic [7:0] port_n_q;
  always @* begin
    oldest = '1;
    for (int i = 0; i < 8; i++) oldest = oldest & (slots[9*i+:9] | {9{port_n_q[i]}});
  end

  assign read_data = oldest[7:0];
  assign read_last = oldest[8] || one_left;

  logic read_en_l, read_clk;
  always_latch if (!clk) read_en_l = rst || pop;
  assign read_clk = clk & read_en_l;
  always_ff @(posedge read_clk) begin
    read_q   <= rst ? 8'd1 : next(read_q);
    port_n_q <= rst ? 8'hfe : ~next(read_q);
  end

  logic commit_en_l, commit_clk;
  always_latch if (!clk) commit_en_l = rst || publish;
  assign commit_clk = clk & commit_en_l;
  always_ff @(posedge commit_clk) commit_q <= rst ? 8'd1 : written;

  // The write pointer is clocked only to move on or back.
  logic write_en_l, write_clk;
  always_latch if (!clk) write_en_l = rst || drop || store || commit && (write || spoiled_q);
  assign write_clk = clk & write_en_l;
  always_ff @(posedge write_clk)
    write_q <= rst ? 8'd1 : accepts_q && !drop ? next(write_q) : commit_q;

  always_ff @(posedge clk) begin
    some_q <= !rst && !commit && !drop && (some_q || store);

    {full, room_q, empty, ready_q} <= {full_d, !full_d, empty_d, !empty_d};
    {spoiled_q, accepts_q}         <= {spoiled_d, !spoiled_d && !full_d};
  end
endmodule
