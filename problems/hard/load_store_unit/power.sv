// One byte rotator and one word of latches serve both store data and the first half of a load. A
// byte reaches the rotator, and its latches open, only in a cycle that needs it.
module load_store_unit (
  input  logic        clk,
  input  logic        rst,
  input  logic        req_valid,
  output logic        req_ready,
  input  logic        req_store,
  input  logic [1:0]  req_size,
  input  logic        req_unsigned,
  input  logic [7:0]  req_address,
  input  logic [31:0] req_data,
  output logic        mem_valid,
  output logic        mem_write,
  output logic [5:0]  mem_address,
  output logic [3:0]  mem_strobes,
  output logic [31:0] mem_wdata,
  input  logic        mem_ack,
  input  logic        mem_error,
  input  logic [31:0] mem_rdata,
  output logic        done,
  output logic        fault,
  output logic [31:0] result
);
  logic [31:0] source, rotated;
  logic [7:0]  address, lanes;
  logic [3:0]  bytes, early;
  logic [1:0]  size, turn, offset;
  logic        busy_q, second_q, is_unsigned, sign, taking, request_open;

  assign taking       = !busy_q && req_valid;
  assign request_open = !clk && taking;
  always_latch if (request_open) {is_unsigned, address[7:2]} = {req_unsigned, req_address[7:2]};

  logic request_clk;
  assign request_clk = !request_open;
  always_ff @(posedge request_clk) {size, offset} <= {req_size, req_address[1:0]};

  assign bytes       = {size[1], size[1], size != '0, 1'b1};
  assign early       = {1'b0, !offset[1], offset != 2'd3, 1'b1};
  assign lanes       = 8'(bytes) << offset;
  assign req_ready   = !busy_q;
  assign mem_valid   = busy_q;
  assign mem_strobes = second_q ? lanes[7:4] : lanes[3:0];
  assign done        = busy_q && mem_ack && (mem_error || second_q || !lanes[4]);
  assign fault       = mem_error;

  for (genvar i = 0; i < 6; i++)
    assign mem_address[i] = address[i+2] ^ (second_q && &(address[7:2] | 6'h3f << i));

  logic [3:0] storing, loading;
  assign storing = {req_size[1], req_size[1], req_size != '0, 1'b1} & {4{taking && req_store}};
  assign loading = mem_strobes & {4{busy_q && mem_ack && !mem_write}};
  assign turn    = busy_q ? offset : -req_address[1:0] & {2{req_valid}};
  for (genvar k = 0; k < 4; k++)
    assign source[8*k+:8] = req_data[8*k+:8] & {8{storing[k]}}
        | mem_rdata[8*k+:8] & {8{loading[k]}};

  logic [31:0] halfway;
  assign halfway = turn[1] ? {source[15:0], source[31:16]} : source;
  assign rotated = turn[0] ? {halfway[7:0], halfway[31:8]} : halfway;

  // The last byte, and so the sign, always comes in the last transfer.
  assign sign = !is_unsigned && (size[0] ? rotated[15] : rotated[7]);

  for (genvar k = 0; k < 4; k++) begin : g_lane
    logic [7:0] byte_l;
    logic       open, kept, fresh;

    logic [3:0] covered;
    assign covered = 4'({storing, storing} >> turn);
    assign open    = !clk && (covered[k] || busy_q && mem_ack && !mem_write && lanes[4]
        && !second_q && early[k]);
    assign kept    = second_q && !mem_write && early[k] && bytes[k];
    assign fresh   = busy_q && !mem_write;
    always_latch if (open) byte_l = rotated[8*k+:8];

    // The rotator gives zeros for the bytes that are not in this transfer.
    assign result[8*k+:8]    = byte_l & {8{kept}} | rotated[8*k+:8] & {8{fresh}}
        | {8{sign && fresh && !bytes[k]}};
    assign mem_wdata[8*k+:8] = byte_l & {8{mem_strobes[k] && mem_write}};
  end

  // An enable settles while the clock is high, so an OR gate can stop the clock without a glitch.
  logic step_clk;
  assign step_clk = clk || !(rst || taking || busy_q && mem_ack);
  always_ff @(posedge step_clk) {busy_q, second_q} <= {!rst && !done, busy_q && !done};
  always_ff @(posedge request_clk) mem_write <= req_store;
endmodule
