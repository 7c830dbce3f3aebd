// The bytes are latches, open in the second half of a cycle. Each slot marks the start of a packet,
// and the reader looks one slot ahead. The pointers are in Gray code, so that the selects glitch
// less, and each has a gated clock. Writes get half a cycle.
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
  // The slot before each slot.
  localparam logic [23:0] Before = 24'o62751304;

  logic [71:0] slots;
  logic [7:0]  bus;
  logic [3:0]  write_q, write_d, commit_q, read_q;
  logic        spoiled_q, spoiled, fresh;

  // The low three bits count in Gray code, and the top one counts laps.
  function automatic logic [3:0] next(input logic [3:0] p);
    next = {p[3] ^ (p[2:0] == 3'b100), p[0] ? p[2] : p[1], p[0] ? !p[2] : p[1], p[2] == p[1]};
  endfunction

  assign full    = write_q == (read_q ^ 4'b1000);
  assign empty   = commit_q == read_q;
  assign spoiled = spoiled_q || (write && full);
  assign lost    = commit && !drop && spoiled;
  assign fresh   = write_q[2:0] == commit_q[2:0];
  assign write_d = rst ? 4'd0 : drop || lost ? commit_q : write && !spoiled ? next(write_q)
      : write_q;
  assign bus     = write ? write_data : 8'd0;

  // A slot is opened by a write. After a commit, the next slot's mark may not be there yet.
  logic open;
  assign open = !clk && (write && !full);

  for (genvar i = 0; i < 8; i++) begin : g_slot
    logic [8:0] slot_l;
    logic       chosen;

    assign chosen = open && write_q[2:0] == 3'(i);
    always_latch if (chosen) slot_l = {fresh, bus};
    assign {slots[9*Before[3*i+:3]+8], slots[9*i+:8]} = slot_l;
  end

  logic [8:0] oldest;
  always @* begin
    oldest = '1;
    for (int i = 0; i < 8; i++) oldest = oldest & (slots[9*i+:9] | {9{read_q[2:0] != 3'(i)}});
  end

  assign read_data = oldest[7:0];
  assign read_last = oldest[8] || 3'(next(read_q)) == commit_q[2:0];

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic write_clk;
  assign write_clk = clk || !(rst || write || drop || lost);
  always_ff @(posedge write_clk) begin
    write_q   <= write_d;
    spoiled_q <= !rst && spoiled && !commit && !drop;
  end

  logic commit_clk;
  assign commit_clk = clk || !(rst || commit);
  always_ff @(posedge commit_clk) commit_q <= write_d;

  logic read_clk;
  assign read_clk = clk || !(rst || read && !empty);
  always_ff @(posedge read_clk) read_q <= rst ? 4'd0 : next(read_q);
endmodule
