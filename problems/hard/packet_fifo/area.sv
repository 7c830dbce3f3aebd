// The bytes are latches, open in the second half of a cycle. Each slot marks the start of a packet,
// and the reader looks one slot ahead. Each pointer has a gated clock. Writes get half a cycle.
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
  logic [71:0] slots;
  logic [7:0]  bus;
  logic [3:0]  write_q, write_d, commit_q, read_q;
  logic        spoiled_q, spoiled, fresh;

  function automatic logic [3:0] next(input logic [3:0] p);
    next = {p[3] ^ &p[2:0], p[2] ^ &p[1:0], p[1] ^ p[0], !p[0]};
  endfunction

  assign full    = write_q == (read_q ^ 4'b1000);
  assign empty   = commit_q == read_q;
  assign spoiled = spoiled_q || (write && full);
  assign lost    = commit && !drop && spoiled;
  assign fresh   = write_q[2:0] == commit_q[2:0];
  assign write_d = rst ? 4'd0 : drop || lost ? commit_q : write && !spoiled ? next(write_q)
      : write_q;
  assign bus     = write_data;

  // The next free slot follows the inputs: its byte counts only once the pointer has moved on, and
  // its mark is ready for the reader of the slot before.
  logic open;
  assign open = !clk && !full;

  for (genvar i = 0; i < 8; i++) begin : g_slot
    logic [8:0] slot_l;
    logic       chosen;

    assign chosen = open && write_q[2:0] == 3'(i);
    always_latch if (chosen) slot_l = {fresh, bus};
    assign {slots[9*((i+7)%8)+8], slots[9*i+:8]} = slot_l;
  end

  logic [8:0] oldest;
  always @* begin
    oldest = '0;
    for (int i = 0; i < 8; i++) oldest = oldest | slots[9*i+:9] & {9{read_q[2:0] == 3'(i)}};
  end

  assign read_data = oldest[7:0];
  assign read_last = oldest[8];

  always_ff @(posedge clk) begin
    write_q   <= write_d;
    spoiled_q <= !rst && spoiled && !commit && !drop;
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic commit_clk;
  assign commit_clk = clk || !(rst || commit);
  always_ff @(posedge commit_clk) commit_q <= write_d;

  logic read_clk;
  assign read_clk = clk || !(rst || read && !empty);
  always_ff @(posedge read_clk) read_q <= rst ? 4'd0 : next(read_q);
endmodule
